"""One person's devices: where they disagree, the one that moves is with the person."""

import numpy as np
import pandas as pd

from mobpred.core.units import DAY_US, HOUR_US
from mobpred.io.values.positions import METRES_PER_DEGREE, apart_m

LEFT_BEHIND = "from a second device or file, which was elsewhere than the one that moved most"
MOVED_M = 200
DISAGREE_M = 500
AT_ONCE_US = 2 * HOUR_US
MIN_DISAGREEMENTS = 3


def left_behind(
    time_us: np.ndarray, lat: np.ndarray, lon: np.ndarray, device: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows to drop, and which of those are from a device that was itself moving that day.

    Each day is judged apart, because a phone that was replaced may then lie in a drawer. A device
    that never moves and is ever left behind is dropped altogether.
    """
    is_dropped, is_rival = np.zeros((2, len(device)), bool)
    if _take_turns(device):
        return is_dropped, is_rival
    day = time_us // DAY_US
    days = pd.DataFrame({"lat": lat, "lon": lon}).groupby([day, device])
    spread = days.quantile(0.98) - days.quantile(0.02)  # a rare wild fix is no movement
    moves = np.hypot(spread["lat"], spread["lon"]) * METRES_PER_DEGREE > MOVED_M
    days_moved, sizes = moves.groupby(level=1).sum(), pd.Series(device).value_counts()
    never_carried = set()
    for rows in np.split(np.arange(len(day)), np.flatnonzero(np.diff(day)) + 1):
        if _take_turns(device[rows]):
            continue
        moves_today = moves.loc[day[rows[0]]]
        ranked = sorted((moved, days_moved[d], sizes[d], d) for d, moved in moves_today.items())
        carried = rows[device[rows] == ranked.pop()[-1]]
        for moved, ever_moved, _, other in reversed(ranked):
            own = rows[device[rows] == other]
            if not _disagree(time_us, lat, lon, own, carried):
                carried = np.union1d(carried, own)
                continue
            lost = own[(own > carried[0]) & (own < carried[-1])] if moved else own
            is_dropped[lost], is_rival[lost] = True, moved
            never_carried |= set() if ever_moved else {other}
    return is_dropped | np.isin(device, list(never_carried)), is_rival


def _take_turns(device: np.ndarray) -> bool:
    """Whether each device has one period to itself."""
    return int(np.count_nonzero(np.diff(device))) < len(pd.unique(device))


def _disagree(
    time_us: np.ndarray, lat: np.ndarray, lon: np.ndarray, own: np.ndarray, carried: np.ndarray
) -> bool:
    """Whether several of the rows `own` are a detour from between two of the rows `carried`."""
    own = own[(own > carried[0]) & (own < carried[-1])]
    at = np.searchsorted(carried, own)
    before, after = carried[at - 1], carried[at]
    off_m = np.minimum(apart_m(lat, lon, own, before), apart_m(lat, lon, own, after))
    is_detour = off_m > DISAGREE_M + apart_m(lat, lon, before, after)
    is_detour &= time_us[after] - time_us[before] <= AT_ONCE_US
    return is_detour.sum() >= max(1, min(MIN_DISAGREEMENTS, len(own)))
