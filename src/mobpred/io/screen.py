"""The checks that every row passes, whatever it was read from."""

import numpy as np
import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import LOCATION_IDS, POSITIONS, Notes
from mobpred.core.person import EVENT_KINDS
from mobpred.core.rows import TIME
from mobpred.core.units import DAY_US
from mobpred.io.values.arrays import as_numpy

EARLIEST_US = -70 * 365 * DAY_US  # about 1900
LATEST_US = 230 * 365 * DAY_US  # about 2200
NO_TIME = "no readable time, or one that a clock change skips or repeats"
IMPOSSIBLE = "impossible position"
HINTS = {
    IMPOSSIBLE: " Positions must be in degrees (WGS 84): these may be projected metres, or latitude "
    "and longitude may be swapped.",
    NO_TIME: " A time needs a date, as in 2021-03-12 08:00:00; `columns` and `date_order` may help.",
}


def screen(columns: dict, notes: Notes) -> pa.Table:
    """Drop and count the unusable rows. `time` is in microseconds, and text has the type LABEL."""
    time = columns["time"]
    faults = {}
    if "lat" in columns:
        lat, lon = columns["lat"], columns["lon"]
        if not (_all_within(lat, -90, 90) and _all_within(lon, -180, 180)):
            faults["empty or unreadable position"] = np.isnan(lat) | np.isnan(lon)
            faults[IMPOSSIBLE] = (np.abs(lat) > 90) | (np.abs(lon) > 180)
        if (on_equator := lat == 0).any():
            faults["position (0, 0)"] = on_equator & (lon == 0)
    if not _all_within(time, EARLIEST_US, LATEST_US):
        faults[NO_TIME] = (time < EARLIEST_US) | (time > LATEST_US)
    for name in ("user", "location"):
        if name in columns and columns[name].null_count:
            faults[f"no {name} id"] = as_numpy(columns[name].is_null())
    if "kind" in columns:
        faults[f"event kind other than {', '.join(EVENT_KINDS)}"] = as_numpy(
            columns["kind"].is_null()
        )
    dropped = np.zeros(len(time), bool)
    for reason, is_faulty in faults.items():
        notes.drop(reason, int(np.count_nonzero(is_faulty & ~dropped)))
        dropped |= is_faulty
    table = pa.table(columns | {"time": pa.array(time).view(TIME)})
    table = table.filter(~dropped) if dropped.any() else table
    notes.keep(
        "events" if "kind" in columns else POSITIONS if "lat" in columns else LOCATION_IDS,
        len(table),
    )
    return table


def require_mostly_usable(notes: Notes) -> None:
    """Refuse a file that had no rows, or lost most of them. `notes` must be that file's alone."""
    kept = sum(rows for (kind, _), rows in notes.counts.items() if kind == "kept")
    dropped = {reason: rows for (kind, reason), rows in notes.counts.items() if kind == "dropped"}
    lost = sum(dropped.values())
    if not kept + lost:
        raise NotATraceError("the file has no rows of data.")
    if lost > kept:
        main = max(dropped, key=lambda reason: dropped[reason])
        raise MobpredError(
            f"{lost:,} of its {kept + lost:,} rows are unusable. The main cause: {main}."
            + HINTS.get(main, "")
        )


def _all_within(values: np.ndarray, low: int, high: int) -> bool:
    """False for NaN too. Clean data is the usual case, and this costs it least."""
    return bool(values.min(initial=low) >= low and values.max(initial=high) <= high)
