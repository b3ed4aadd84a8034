"""Fixes from a clock that was not set: 1970, 1980, 2000, or a GPS week that rolled over."""

import numpy as np

from mobpred.core.units import DAY_US

STRAY = "time over 10 years from the rest of the person's fixes"
MIN_GAP_US = 3653 * DAY_US
UNSET_BEFORE_US = 365 * DAY_US


def stray_times(time_us: np.ndarray) -> np.ndarray:
    """Which of one person's sorted times lie in a minor era."""
    steps_us = np.diff(time_us, prepend=time_us[0] - 1)
    era = np.cumsum(steps_us > MIN_GAP_US)
    # A placeholder may be on most rows, so only distinct times after 1970 speak for an era.
    weight = np.bincount(era, (steps_us > 0) & (time_us > UNSET_BEFORE_US))
    return (2 * weight < weight.max())[era]
