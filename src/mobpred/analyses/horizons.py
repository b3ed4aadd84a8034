"""How far ahead a person can be foreseen: from one time step to a week."""

from dataclasses import replace

import numpy as np

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import WeightSettings
from mobpred.analyses.tasks import presence_task
from mobpred.core.rows import LABEL
from mobpred.core.settings import Section
from mobpred.core.tables import COUNT, numbers
from mobpred.core.units import MINUTE_US
from mobpred.evaluation.scoring import score
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.ahead import Ahead
from mobpred.predictors.best import best_for
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.period import PeriodSettings

HORIZON_MINUTES = np.array([60, 180, 360, 720, 1440, 4320, 10_080])
CASES = 150  # for each person and horizon, at most
LEAST_CASES = 20  # of a person, as fewer would leave each horizon one or two
TABLES = {
    "person_horizons": per_person(
        minutes=COUNT, model=LABEL, predictions=COUNT, **numbers("accuracy", "error_m")
    )
}


class HorizonSettings(PeriodSettings, WeightSettings):
    pass


def whereabouts(prepared: Prepared, settings: Section) -> Task:
    """The cells of regular fixes, and otherwise the places."""
    period = prepared.period(settings)
    return (
        prepared.next_cell(settings) if period.is_regular else presence_task(period, prepared.zone)
    )


def rows(prepared: Prepared, settings: HorizonSettings) -> Rows:
    """Neighbouring targets take the horizons in turn, so that one pass scores them all alike."""
    if not prepared.period(settings).qualifies:
        return
    task, best = whereabouts(prepared, settings), best_for(settings.dataset)
    if task.predictions < max(settings.min_items, LEAST_CASES):
        return
    age = (task.time_us[task.targets] - task.time_us[0]) / MINUTE_US
    fits = (task.step_minutes or 0) < HORIZON_MINUTES
    horizons = HORIZON_MINUTES[fits & (age[-1] / 2 >= HORIZON_MINUTES)]
    is_late = age >= horizons.max(initial=0)
    simple: dict[str, Model] = {name: ALL_PREDICTORS[name] for name in ("stationary", "usual")}
    if task.step_minutes:
        for name, model in (simple | {"best": best}).items():
            found = score(model, task)
            yield _row(task.step_minutes, name, found.hits[is_late], found.error_m[is_late])
    if not len(horizons):
        return
    late, leads, count = task.targets[is_late], np.zeros(len(task.codes), int), len(horizons)
    rng = np.random.default_rng(0)  # a fixed order could keep time with the person's days
    starts = count * rng.permutation(-(-len(late) // count))[:CASES]
    chosen = rng.permuted(starts[:, None] + np.arange(count), axis=1)
    leads[late[chosen[chosen < len(late)]]] = horizons[np.nonzero(chosen < len(late))[1]]
    sample = replace(task, is_scored=leads > 0).ahead(leads * MINUTE_US)
    for name, each in {**simple, "best": Ahead(best)}.items():
        found, asked = score(each, sample), leads[sample.targets]
        for minutes in np.unique(asked):
            yield _row(minutes, name, found.hits[asked == minutes], found.error_m[asked == minutes])


def _row(minutes: int, model: str, hits: np.ndarray, error_m: np.ndarray) -> tuple[str, dict]:
    scores = {"predictions": len(hits), "accuracy": hits.mean(), "error_m": error_m.mean()}
    return "person_horizons", {"minutes": minutes, "model": model, **scores}


ANALYSIS = Analysis(rows, HorizonSettings, TABLES, needs=("best",))
