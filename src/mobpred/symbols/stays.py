"""Stays, from every fix of any device. docs/visits.md gives the rules."""

import numpy as np

from mobpred.core.person import Person
from mobpred.symbols import _stays
from mobpred.symbols.stops import StopSettings

KEPT, COARSE, IMPOSSIBLE = range(3)  # the verdicts on fixes


def find_stays(
    fixes: Person, settings: StopSettings, bounds: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The stays, and a verdict on each fix. With `bounds`, the rows are those of several people.

    A stay is a record of its `first` and `last` row, its number of `fixes`, its `start_us` and
    `end_us`, and its `lat`, `lon` and `error_m`.
    """
    return _stays.find(
        fixes.time_us,
        fixes.lat,
        fixes.lon,
        fixes.accuracy_m,
        np.array([0, len(fixes.time_us)]) if bounds is None else bounds,
        settings.stop_m,
        settings.stop_minutes,
        60 * settings.stop_gap_hours,
    )
