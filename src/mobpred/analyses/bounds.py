"""Smith et al.: both bounds on the whole grid, each checked against what simple predictors achieve."""

from typing import Any

import numpy as np
import pandas as pd

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, FLAG, NUMBER, ORDER, numbers
from mobpred.entropy.bounds import solve
from mobpred.entropy.rates import prefix_entropies
from mobpred.evaluation.scoring import accuracy
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.baselines import BASELINES
from mobpred.predictors.task import Task
from mobpred.symbols.grid import GridSettings, Sampled

CURVE_POINTS = 20
EMPTY = Task(np.empty(0, np.intc))  # for all the steps that the data does not support
GRID_CELL = {"sampling": LABEL, "order": ORDER, "minutes": COUNT}
TABLES = {
    "bounds": per_person(
        **GRID_CELL,
        samples=COUNT,
        distinct=COUNT,
        reachable=COUNT,
        **numbers("entropy", "bound_song", "bound_smith"),
        status=LABEL,
        estimator=LABEL,
        converged=FLAG,
        **numbers("stationary", "achieved"),
        contradicted=FLAG,
    ),
    "convergence": per_person(**GRID_CELL, samples=COUNT, entropy=NUMBER, converged=FLAG),
}


def rows(prepared: Prepared, settings: GridSettings) -> Rows:
    grid = prepared.grid(settings)
    for sampled in grid.sequences:
        task = prepared.on_grid(sampled) if len(sampled.codes) else EMPTY
        yield "bounds", measured(task, sampled)
    focus = grid.focus
    ends = np.unique(len(focus.codes) * np.arange(1, CURVE_POINTS + 1) // CURVE_POINTS)
    if len(ends := ends[ends >= 2]):
        fixed = focus.key | {"converged": prepared.on_grid(focus).measures("smith").converged}
        for end, entropy in zip(ends, prefix_entropies(focus.codes, ends, "smith"), strict=True):
            yield "convergence", fixed | {"samples": end, "entropy": entropy}


def measured(task: Task, sampled: Sampled) -> dict[str, Any]:
    achieved = {name: accuracy(ALL_PREDICTORS[name], task) for name in BASELINES}
    return {
        **sampled.key,
        **task.measures("smith")._asdict(),
        "stationary": achieved["stationary"],
        "achieved": max(achieved.values()),
        "status": sampled.refusal,
    }


def with_bounds(rows: pd.DataFrame) -> pd.DataFrame:
    """Solve for the bounds of many `measured` rows at once."""
    solved = rows.assign(**solve(rows), estimator="smith")
    return solved.assign(
        status=solved["status"].where(rows["status"].isna(), rows["status"]),
        contradicted=solved["achieved"] > solved[["bound_song", "bound_smith"]].min(axis=1),
    )


ANALYSIS = Analysis(
    rows,
    GridSettings,
    TABLES,
    complete=lambda table, rows: with_bounds(rows) if table == "bounds" else rows,
)
