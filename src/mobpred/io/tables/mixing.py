"""Evidence that the groups into which a column splits a trace are different people."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.core.units import HOUR_US, SECOND_US
from mobpred.io.values.arrays import as_numbers, as_numpy
from mobpred.io.values.positions import METRES_PER_DEGREE, apart_m

ELSEWHERE_M = 200
FAR_M = 1000
MAX_SPEED_M_S = 70
SOON_US = 2 * HOUR_US
MIN_CASES = 3
MIN_SHARE_TORN, MIN_SHARE_TOO_FAST, MIN_SHARE_APART = 0.25, 0.05, 0.8


class Trace:
    """Rows in time order. Groups are given in the order of the file, with -1 for none."""

    def __init__(self, rows: pa.Table) -> None:
        time_us = as_numbers(rows["time"])
        self.order = np.argsort(time_us, kind="stable")
        self.time_us = time_us[self.order]
        self.has_positions = "lat" in rows.column_names
        if self.has_positions:
            self.lat, self.lon = (as_numpy(rows[name])[self.order] for name in ("lat", "lon"))
            north, east = (x * METRES_PER_DEGREE // ELSEWHERE_M for x in (self.lat, self.lon))
            self.spot = pd.factorize(north * 1e6 + east)[0]
        else:
            self.spot = as_numbers(rows["location"])[self.order]

    def own_steps(self, in_file: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row that has a later one in its group, and the next of those."""
        groups = in_file[self.order]
        by_group = np.argsort(groups, kind="stable")
        is_pair = (np.diff(groups[by_group]) == 0) & (groups[by_group[1:]] >= 0)
        return by_group[:-1][is_pair], by_group[1:][is_pair]

    def at_once(self, in_file: np.ndarray) -> float:
        """Above 0 if the trace keeps leaping to another group's whereabouts and back."""
        row, own_next = self.own_steps(in_file)
        is_switch = own_next > row + 1
        leap_m, own_m = self.apart_m(row, row + 1), self.apart_m(row, own_next)
        own_us = self.time_us[own_next] - self.time_us[row]
        is_leap = is_switch & (leap_m > ELSEWHERE_M)
        # One run of rows for each group, with the clock set back between them, is how cohorts are
        # saved. Then it need not be seen that each group goes on from where it was.
        is_stacked = np.count_nonzero(np.diff(in_file)) + 1 == len(np.unique(in_file))
        torn = is_leap if is_stacked else is_leap & (own_us <= SOON_US) & (own_m < leap_m / 3)
        too_fast = is_switch & _is_too_fast(leap_m, self.time_us[row + 1] - self.time_us[row])
        if too_fast.sum() < 5 * _is_too_fast(own_m, own_us).sum():  # the groups do not explain it
            too_fast[:] = False
        shares = [
            cases.sum() / is_switch.sum()
            for cases, least in ((torn, MIN_SHARE_TORN), (too_fast, MIN_SHARE_TOO_FAST))
            if cases.sum() >= max(MIN_CASES, least * is_switch.sum())
        ]
        return float(sum(shares))

    def in_turn(self, in_file: np.ndarray) -> float:
        """Above 0 if groups follow one another, each far from the last and on ground of its own."""
        groups = in_file[self.order]
        last, count = np.flatnonzero(np.diff(groups)), len(np.unique(groups))
        if len(last) >= 2 * count - 1 or len(groups) < MIN_CASES * count:
            return 0
        steps_m = self.apart_m(np.arange(len(groups) - 1), np.arange(1, len(groups)))
        far_m = max(FAR_M, 5 * np.median(np.delete(steps_m, last))) if self.has_positions else FAR_M
        is_own = pd.Series(groups).groupby(self.spot).transform("nunique").to_numpy() == 1
        own_share = pd.Series(is_own).groupby(groups).mean().mean()
        share = min(np.mean(steps_m[last] >= far_m), own_share)
        return float(share) if share >= MIN_SHARE_APART else 0

    def apart_m(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Two location ids count as far apart."""
        if self.has_positions:
            return apart_m(self.lat, self.lon, one, other)
        return FAR_M * (self.spot[one] != self.spot[other])


def _is_too_fast(distance_m: np.ndarray, duration_us: np.ndarray) -> np.ndarray:
    return (distance_m >= FAR_M) & (distance_m > MAX_SPEED_M_S * duration_us / SECOND_US)
