"""Local times as the whole numbers that the predictors use."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError


class Clock(NamedTuple):
    day: np.ndarray  # since Thursday 1 January 1970
    minute: np.ndarray  # of the day

    @property
    def hour(self) -> np.ndarray:
        return self.minute // 60

    @property
    def weekday(self) -> np.ndarray:
        return (self.day + 3) % 7


def wall_clock(times: pd.DatetimeIndex, length: int) -> Clock:
    times = pd.DatetimeIndex(times)
    if len(times) != length or times.hasnans or not times.is_monotonic_increasing:
        raise MobpredError(
            f"`times` must hold one time for each of the {length} symbols, in order."
        )
    return Clock(*(part.astype(np.int32) for part in np.divmod(wall_minutes(times), 1440)))


def wall_minutes(times: pd.DatetimeIndex) -> np.ndarray:
    """Since the start of 1970, by the local clock."""
    return times.tz_localize(None).to_numpy().astype("M8[m]").astype(np.int64)
