"""Smith et al.: both bounds on the whole grid, each checked against what simple predictors achieve."""

from typing import Any

import numpy as np
import pandas as pd

from mobpred.entropy.bounds import measure, solve
from mobpred.entropy.rates import prefix_entropies
from mobpred.io.people import Person
from mobpred.prediction.baselines import baseline_accuracies
from mobpred.settings import Settings
from mobpred.study.batches import Rows
from mobpred.study.grid import Grid, Sampled

CURVE_POINTS = 20


def rows(person: Person, settings: Settings) -> Rows:
    grid = Grid(person, settings)
    for sampled in grid:
        yield "bounds", measured(sampled)
    focus = grid.focus()
    ends = np.unique(len(focus.codes) * np.arange(1, CURVE_POINTS + 1) // CURVE_POINTS)
    if len(ends := ends[ends >= 2]):
        fixed = focus.key | {"converged": measure(focus.codes, "smith").converged}
        for end, entropy in zip(ends, prefix_entropies(focus.codes, ends, "smith"), strict=True):
            yield "convergence", fixed | {"samples": end, "entropy": entropy}


def measured(sampled: Sampled) -> dict[str, Any]:
    accuracies = baseline_accuracies(sampled.codes)
    return {
        **sampled.key,
        **measure(sampled.codes, "smith")._asdict(),
        "stationary": accuracies["stationary"],
        "achieved": max(accuracies.values()),
        "refusal": sampled.refusal,
    }


def complete(table: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Solve for all the rows' bounds at once."""
    if "refusal" not in frame:
        return frame
    frame = frame.assign(**solve(frame), estimator="smith")
    return frame.assign(
        status=frame["status"].where(frame["refusal"].isna(), frame["refusal"]),
        contradicted=frame["achieved"] > frame[["bound_song", "bound_smith"]].min(axis=1),
    )
