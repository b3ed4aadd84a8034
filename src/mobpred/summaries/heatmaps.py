"""Means over people, for each cell of the grid."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mobpred.analyses.bounds import GRID_CELL
from mobpred.core.settings import Section
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.summaries.intervals import share_intervals
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables
from mobpred.symbols.grid import Order

CELL = list(GRID_CELL)
INTERVALS = {"bound_song": "song", "bound_smith": "smith", "difference": "difference"}


def heatmaps(results: Tables) -> pd.DataFrame:
    """A person whose bounds have no solution is left out of that cell, in all three maps."""
    return _bound_means(results["bounds"])


def heatmaps_fixed(results: Tables) -> pd.DataFrame:
    """The coarser cells, over only the people who are in all of them."""
    bounds = results["bounds"][["user", *CELL, "status", "bound_song", "bound_smith"]]
    bounds = bounds[bounds["order"].fillna(0) <= results.settings.fixed_max_order]
    is_refused = bounds["status"] == "unsupported"
    bounds = bounds[~is_refused.groupby(bounds["minutes"]).transform("all")]
    is_always_in = (
        (bounds["status"] == "ok").groupby([bounds["sampling"], bounds["user"]]).transform("all")
    )
    return _bound_means(bounds.assign(status=bounds["status"].where(is_always_in)))


def heatmaps_achieved(results: Tables) -> pd.DataFrame:
    """Accuracies that were really achieved, over the same people as the bounds."""
    achieved = results["achieved"]
    cells, spread = _spread(achieved)
    return cells.assign(
        **{name: share_intervals(spread(name))[0] for name in ("best", "stationary", "bound_smith")}
    )


def _bound_means(bounds: pd.DataFrame) -> pd.DataFrame:
    cells, spread = _spread(bounds)
    song, smith = spread("bound_song"), spread("bound_smith")
    for (name, short), values in zip(INTERVALS.items(), (song, smith, song - smith), strict=True):
        found = share_intervals(values, least=-1 if name == "difference" else 0)
        cells[name], cells[f"{short}_low"], cells[f"{short}_high"] = found
    return cells


def _spread(rows: pd.DataFrame) -> tuple[pd.DataFrame, Callable[[str], np.ndarray]]:
    """The cells, and a function from a column to its values as people × cells."""
    groups = rows.groupby(CELL, dropna=False, sort=False)
    cell, (person, users) = groups.ngroup().to_numpy(), pd.factorize(rows["user"])
    is_in = (rows["status"] == "ok").to_numpy()
    cells = rows[CELL].iloc[np.unique(cell, return_index=True)[1]].astype({"sampling": "str"})
    cells = cells.reset_index(drop=True).assign(people=len(users))
    cells["users"] = np.bincount(cell[is_in], minlength=len(cells))
    cells = cells.sort_values(CELL)

    def spread(column: str) -> np.ndarray:
        values = np.full((len(users), len(cells)), np.nan)
        values[person[is_in], cell[is_in]] = rows[column].to_numpy()[is_in]
        return values[:, cells.index]

    return cells, spread


class FixedSettings(Section):
    fixed_max_order: Order = 15


BOUND_MEANS = columns(
    **GRID_CELL,
    users=COUNT,
    **numbers(*INTERVALS),
    **numbers(*(f"{short}_{end}" for short in INTERVALS.values() for end in ("low", "high"))),
    people=COUNT,
)
ACHIEVED_MEANS = columns(
    **GRID_CELL, users=COUNT, **numbers("best", "stationary", "bound_smith"), people=COUNT
)
SUMMARIES = {
    "heatmaps": Summary(heatmaps, ("bounds",), BOUND_MEANS),
    "heatmaps_fixed": Summary(heatmaps_fixed, ("bounds",), BOUND_MEANS, FixedSettings),
    "heatmaps_achieved": Summary(heatmaps_achieved, ("achieved",), ACHIEVED_MEANS),
}
