"""Stops: where a person stayed."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from mobpred.core.settings import Metres, Section
from mobpred.core.units import HOUR_US, MINUTE_US
from mobpred.symbols import _stops
from mobpred.symbols.earth import RADIUS_M


class StopSettings(Section):
    stop_m: Metres = 50
    stop_minutes: Annotated[float, Field(ge=0, le=10_080)] = 15
    stop_gap_hours: Annotated[float, Field(gt=0, le=1e6)] = 72


class Stops(NamedTuple):
    first: np.ndarray  # the index of each stop's first fix
    last: np.ndarray
    lat: np.ndarray
    lon: np.ndarray


def find_stops(
    time_us: np.ndarray,
    lat: np.ndarray,
    lon: np.ndarray,
    settings: StopSettings,
    is_new_person: np.ndarray | None = None,
) -> Stops:
    """Runs of fixes, each within `stop_m` of the one before, that last over `stop_minutes`.

    The fixes must be binned in time: at 1 Hz, every step of a walk is short.
    """
    breaks = np.zeros(len(lat), np.uint8) if is_new_person is None else is_new_person.view(np.uint8)
    gap_us, stay_us = (
        round(settings.stop_gap_hours * HOUR_US),
        round(settings.stop_minutes * MINUTE_US),
    )
    return Stops(
        *_stops.find(time_us, lat, lon, breaks, settings.stop_m / RADIUS_M, gap_us, stay_us)
    )
