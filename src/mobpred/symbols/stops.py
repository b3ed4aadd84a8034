"""Stops: where a person stayed."""

from typing import NamedTuple

import numpy as np

from mobpred.io.schema import HOUR_US, MINUTE_US
from mobpred.symbols import _stops
from mobpred.symbols.earth import RADIUS_M


class Stops(NamedTuple):
    first: np.ndarray  # the index of each stop's first fix
    last: np.ndarray
    lat: np.ndarray
    lon: np.ndarray


def find_stops(
    time_us: np.ndarray,
    lat: np.ndarray,
    lon: np.ndarray,
    step_m: float,
    min_minutes: float,
    max_gap_hours: float,
    is_new_person: np.ndarray | None = None,
) -> Stops:
    """Runs of fixes, each within `step_m` of the one before, that last over `min_minutes`.

    The fixes must be binned in time: at 1 Hz, every step of a walk is short.
    """
    breaks = np.zeros(len(lat), np.uint8) if is_new_person is None else is_new_person.view(np.uint8)
    limits = step_m / RADIUS_M, round(max_gap_hours * HOUR_US), round(min_minutes * MINUTE_US)
    return Stops(*_stops.find(time_us, lat, lon, breaks, *limits))
