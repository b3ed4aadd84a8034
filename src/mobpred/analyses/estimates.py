"""What the bounds can be held against: the `best` model on the grid, and a direct estimate."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from mobpred.analyses.bounds import GRID_CELL, measured, with_bounds
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import WeightSettings
from mobpred.core.rows import LABEL
from mobpred.core.settings import SeedSettings
from mobpred.core.tables import COUNT, FLAG, numbers
from mobpred.core.units import MINUTE_US
from mobpred.entropy.bounds import solve
from mobpred.entropy.missing import corrected_entropy, missing_share
from mobpred.entropy.rates import Estimator, entropy_rate
from mobpred.evaluation import habits
from mobpred.evaluation.ceiling import ceiling, has_ceiling
from mobpred.evaluation.scoring import accuracy
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.best import best_for
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.grid import GridSettings, Sampled
from mobpred.symbols.period import PeriodSettings

ESTIMATE = {
    "samples": COUNT,
    **numbers("estimate", "low", "high", "achieved", "entropy", "first_visits"),
    "estimator": LABEL,
    **numbers("bound_song", "bound_smith"),
}
TABLES = {
    "achieved": per_person(
        **GRID_CELL,
        **numbers("best", "stationary", "achieved", "bound_smith"),
        status=LABEL,
        contradicted=FLAG,
    ),
    "estimates": per_person(**GRID_CELL, **ESTIMATE),
    "habits": per_person(
        **GRID_CELL,
        **numbers("stationarity", "regularity", "weekly_regularity"),
        **numbers("entropy_random", "entropy_uncorrelated", "entropy_song"),
        **numbers("missing", "entropy_song_corrected"),
    ),
}


class EstimateSettings(GridSettings, PeriodSettings, SeedSettings, WeightSettings):
    pass


def rows(prepared: Prepared, settings: EstimateSettings) -> Rows:
    best, (focus, task) = best_for(settings.dataset), prepared.focus(settings)
    if row := estimated(task, best, "smith"):
        yield "estimates", focus.key | row
        yield "habits", focus.key | _habits(focus, task, settings.seed)
    for sampled in prepared.grid(settings).sequences:
        if len(sampled.codes) > 1 and sampled.sampling in (settings.samplings[0], "observed"):
            task = prepared.on_grid(sampled)
            row, own = measured(task, sampled), accuracy(best, task)
            yield "achieved", row | {"best": own, "achieved": max(own, row["achieved"])}


def estimated(task: Task, best: Model, estimator: Estimator) -> dict[str, Any]:
    """The direct estimate beside the bounds, if the length allows. `entropy` is the direct model's."""
    if not has_ceiling(task):
        return {}
    bounds = solve(task.measures(estimator)._asdict())
    return {
        "samples": len(task.codes),
        **asdict(ceiling(task, best)),
        "estimator": estimator,
        **{name: float(bounds[name]) for name in ("bound_song", "bound_smith")},
    }


def _habits(focus: Sampled, task: Task, seed: int) -> dict[str, float]:
    codes, times, missing, corrected = focus.codes, task.arrivals, np.nan, np.nan
    if focus.minutes is not None:
        # A sample lies up to half a step from its tick, so the waits are rounded to whole steps.
        waits = np.round(np.diff(times.asi8) / (focus.minutes * MINUTE_US))
        steps = np.append(0, np.cumsum(np.maximum(waits, 1), dtype=int))
        missing, corrected = missing_share(steps), corrected_entropy(codes, steps, seed=seed)
    return {
        "stationarity": accuracy(ALL_PREDICTORS["stationary"], task),
        "regularity": habits.regularity(codes),
        "weekly_regularity": habits.weekly_regularity(codes, times),
        "entropy_random": entropy_rate(codes, "random"),
        "entropy_uncorrelated": entropy_rate(codes, "uncorrelated"),
        "entropy_song": entropy_rate(codes, "song"),
        "missing": missing,
        "entropy_song_corrected": corrected,
    }


def _complete(table: str, rows: pd.DataFrame) -> pd.DataFrame:
    return with_bounds(rows)[TABLES[table].names] if table == "achieved" else rows


ANALYSIS = Analysis(
    rows, EstimateSettings, TABLES, minutes_per_million_fixes=10, complete=_complete
)
