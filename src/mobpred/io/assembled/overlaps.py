"""Nobody is in two places at once, so rows that keep saying so are those of several people."""

import numpy as np
import pyarrow as pa

from mobpred.core.threads import all_in_threads
from mobpred.core.units import HOUR_US, SECOND_US
from mobpred.io.assembled import _overlaps
from mobpred.io.assembled.ties import rounding_us
from mobpred.io.tables.mixing import MAX_SPEED_M_S, SOON_US, Trace
from mobpred.io.values.arrays import as_numbers, as_numpy

APART_M, FLYING_M_S, MIN_CASES, MIN_SHARE, MIN_EVEN_TURNS = 500, 300, 5, 0.2, 24
# A share of the trace, as a misplaced Wi-Fi router pulls a phone back too, for a day or so.
MIN_EVEN_TIME = 0.1


def suspects(table: pa.Table, time_us: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """A quick and generous test of each span of rows, which spares most people `is_several_people`."""
    found = as_numpy(table["run"])[1:] != as_numpy(table["run"])[:-1]
    if "end" in table.column_names:
        found |= as_numbers(table["end"])[:-1] > time_us[1:]
    cases = np.diff(np.searchsorted(np.flatnonzero(found), spans))[:, 0]
    too_fast, is_pulled_back = _leaps(table, time_us, spans)
    least = np.maximum(MIN_CASES, MIN_SHARE / 4 * np.diff(spans)[:, 0])  # many may be duplicates
    return (cases + too_fast >= least) | is_pulled_back


def _leaps(
    table: pa.Table, time_us: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if "lat" not in table.column_names:
        return np.zeros(1, int), np.zeros(1, bool)
    lat, lon = as_numpy(table["lat"]), as_numpy(table["lon"])
    parts = all_in_threads(
        lambda some: _overlaps.leaps(time_us, lat, lon, some, APART_M, MAX_SPEED_M_S),
        np.array_split(spans, pa.cpu_count()),
    )
    too_fast, turns, even, even_s = np.hstack(parts)
    is_lasting = even_s * SECOND_US >= MIN_EVEN_TIME * np.diff(time_us[spans - [0, 1]])[:, 0]
    return too_fast, is_lasting & (even >= np.maximum(MIN_EVEN_TURNS, turns / 2))


def is_several_people(own: pa.Table) -> bool:
    """Stays that overlap, leaps to and fro that nobody could make, or runs that each go their way."""
    trace, row = Trace(own), np.arange(len(own) - 2)
    time_us, rounded_us = trace.time_us, rounding_us(trace.time_us)
    if _leaps(own, time_us, np.array([[0, len(own)]]))[1].item():
        return True
    leap_m, back_m = trace.apart_m(row, row + 1), trace.apart_m(row, row + 2)
    is_torn = np.zeros(len(row), bool)
    if "end" in own.column_names and not own["end"].null_count:
        end_us = as_numbers(own["end"])
        is_torn |= end_us[row] > (time_us + (end_us - time_us) // 2)[row + 1] + rounded_us
    if rounded_us <= HOUR_US and trace.has_positions:
        turn_m = leap_m / 3 if rounded_us else np.maximum(leap_m, trace.apart_m(row + 1, row + 2))
        seconds = np.diff(time_us)[row] / SECOND_US
        reach_m = seconds * np.where(seconds > 300, FLYING_M_S, MAX_SPEED_M_S)
        is_torn |= (leap_m > reach_m) & (back_m < turn_m)
    if rounded_us <= HOUR_US:
        one, after = trace.own_steps(as_numpy(own["run"]))
        is_on_its_way = (after > one + 1) & (time_us[after] - time_us[one] <= SOON_US)
        is_on_its_way &= trace.apart_m(one, after) < trace.apart_m(one, one + 1) / 3
        is_torn[one[is_on_its_way]] = True
    return int(np.sum(is_torn & (leap_m > APART_M))) >= max(MIN_CASES, MIN_SHARE * len(own))
