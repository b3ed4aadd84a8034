"""The `best` model and the direct estimate, on the tasks of Cuttone et al."""

from mobpred.analyses.estimates import ESTIMATE, estimated
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import (
    EXPLORATION,
    SCORES,
    STEP_SCORES,
    WeightSettings,
    exploration_rows,
    score_rows,
    step_rows,
)
from mobpred.core.rows import LABEL
from mobpred.predictors import predictors_of
from mobpred.predictors.best import BEST, best_for
from mobpred.symbols.codes import first_visits
from mobpred.symbols.period import PeriodSettings

TABLES = {
    **SCORES,
    **STEP_SCORES,
    **EXPLORATION,
    "task_estimates": per_person(task=LABEL, **ESTIMATE),
}


class BestSettings(PeriodSettings, WeightSettings):
    pass


def rows(prepared: Prepared, settings: BestSettings) -> Rows:
    period, tasks = prepared.period(settings), prepared.tasks(settings)
    best = best_for(settings.dataset)
    for name, task in tasks.items():
        cell_m = period.cell_sizes_m[0] if name == "next_cell" else None
        predictors = [best if each is BEST else each for each in predictors_of("best", name)]
        yield from score_rows(task, name, predictors, cell_m, period.step_minutes)
        if name == "next_cell":
            yield from step_rows(task, predictors, period.is_observed)
        if row := estimated(task, best, "song"):
            yield "task_estimates", {"task": name, **row}
    if places := tasks.get("next_place"):
        guessed = best.explores(places)
        yield from exploration_rows(guessed, first_visits(places.codes)[1:], "best")


ANALYSIS = Analysis(rows, BestSettings, TABLES, needs=("baselines",), minutes_per_million_fixes=5)
