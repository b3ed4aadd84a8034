"""The checks that every row and every file passes, whatever its format."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import LOCATION_IDS, POSITIONS, Notes
from mobpred.core.person import EVENT_KINDS
from mobpred.core.rows import TIME, is_events
from mobpred.core.units import DAY_US
from mobpred.io.values.arrays import as_numpy
from mobpred.io.values.positions import signed_longitudes
from mobpred.io.values.times import MISSING

EARLIEST_US = -70 * 365 * DAY_US  # about 1900
LATEST_US = 230 * 365 * DAY_US  # about 2200
NO_TIME = "no readable time, a placeholder, or one that a clock change skips or repeats"
IMPOSSIBLE = "impossible position"
NO_POSITION = "empty or unreadable position"
UNPLACED = "no position beside a location id, so that of an earlier row stands in for it"
NULL_ISLAND = "position (0, 0)"
PLACEHOLDER = "placeholder for a position"
FLAGGED = "marked as an outlier or as not valid"
INACCURATE = "stated accuracy worse than the setting `max_accuracy_m`"
UNKNOWN_KIND = f"event kind other than {', '.join(EVENT_KINDS)}"
# Loggers write such rows on purpose, so any number of them is no sign that the file is misread.
ORDINARY = (NO_POSITION, NULL_ISLAND, PLACEHOLDER, FLAGGED, INACCURATE)
HINTS = {
    IMPOSSIBLE: "Positions must be in decimal degrees (WGS 84): these may be projected metres or "
    "degrees times 10^7, or latitude and longitude may be swapped.",
    NO_TIME: "A time needs a date, as in 2021-03-12 08:00:00; `columns` and `date_order` may help.",
    FLAGGED: "To ignore the marks, add --columns valid=none,outlier=none.",
    INACCURATE: "To keep such fixes, add --set max_accuracy_m=none.",
}


def screen(columns: dict, notes: Notes, max_accuracy_m: float | None = None) -> pa.Table:
    """Drop and count the unusable rows. Times are in microseconds, and text has the type LABEL.

    The column `is_flagged` only decides which rows are dropped.
    """
    columns, time = dict(columns), columns["time"]
    faults = {}
    if "lat" in columns:
        lat, lon = columns["lat"], columns["lon"]
        if not (_all_within(lat, -90, 90) and _all_within(lon, -180, 180)):
            columns["lon"] = signed_longitudes(lon)
            is_impossible = (np.abs(lat) > 90) | (np.abs(columns["lon"]) > 180)
            faults[NO_POSITION] = np.isnan(lat) | np.isnan(lon)
            if "location" in columns:  # a visit to a private venue is still a visit
                is_named = faults[NO_POSITION] & as_numpy(columns["location"].is_valid())
                notes.counts["replaced", UNPLACED] += int(is_named.sum())
                columns |= {n: np.where(is_named, np.nan, columns[n]) for n in ("lat", "lon")}
                faults[NO_POSITION] &= ~is_named
            faults[PLACEHOLDER] = is_impossible & (np.abs(lat) == np.abs(lon)) & np.isfinite(lat)
            faults[IMPOSSIBLE] = is_impossible
        if (on_equator := lat == 0).any():
            faults[NULL_ISLAND] = on_equator & (lon == 0)
    if "is_flagged" in columns:
        faults[FLAGGED] = columns.pop("is_flagged")
    if (accuracy_m := columns.pop("accuracy", None)) is not None and (accuracy_m > 0).any():
        columns["accuracy"] = np.where(accuracy_m > 0, accuracy_m, np.nan)  # 0 and -1 mean unknown
        faults[INACCURATE] = accuracy_m > (max_accuracy_m or np.inf)
    if not _all_within(time, EARLIEST_US, LATEST_US):
        faults[NO_TIME] = (time < EARLIEST_US) | (time > LATEST_US)
    if "end" in columns:
        end = columns["end"]
        if (is_open := (end == MISSING) | (end > LATEST_US)).any():
            notes.assume("a stay with no readable end lasts no time")
            end = np.where(is_open, time, end)
        faults["stay that ends before it starts"] = end < time
        columns["end"] = pa.array(end).view(TIME)
    for name in ("user",) if "lat" in columns else ("user", "location"):
        if name in columns and columns[name].null_count:
            faults[f"no {name} id"] = as_numpy(columns[name].is_null())
    if "kind" in columns:
        faults[UNKNOWN_KIND] = as_numpy(columns["kind"].is_null())
    dropped = np.zeros(len(time), bool)
    for reason, is_faulty in faults.items():
        notes.drop(reason, int(np.count_nonzero(is_faulty & ~dropped)))
        dropped |= is_faulty
    table = pa.table(columns | {"time": pa.array(time).view(TIME)})
    table = table.filter(~dropped) if dropped.any() else table
    notes.keep(form_of(table), len(table))
    return table


def form_of(table: pa.Table) -> str:
    """What the notes call its rows."""
    if is_events(table):
        return "events"
    return POSITIONS if "lat" in table.column_names else LOCATION_IDS


def require_mostly_usable(notes: Notes) -> None:
    """Refuse a file that kept no rows, or misread most. `notes` must be that file's alone."""
    kept, dropped = sum(notes.of_kind("kept").values()), notes.of_kind("dropped")
    lost = sum(dropped.values())
    if not kept + lost:
        raise NotATraceError("the file has no rows of data.")
    misread = {reason: rows for reason, rows in dropped.items() if reason not in ORDINARY}
    if not kept or sum(misread.values()) > kept:
        main = max((misread or dropped).items(), key=lambda item: item[1])[0]
        # Positions in another unit are a sound trace, which must not be skipped as a broken one.
        raise (MobpredError if main == IMPOSSIBLE else NotATraceError)(
            f"{lost:,} of its {kept + lost:,} rows are unusable, and the main cause is: {main}. "
            f"{HINTS.get(main, '')}".strip()
        )


def require_running_clock(tables: list[pa.Table]) -> None:
    """Refuse a file in which one person is in several positions, and always at the same time."""
    rows = pa.concat_tables(tables, promote_options="default")
    if len(rows) < 3 or "lat" not in rows.column_names:
        return
    span = pc.min_max(rows["time"].cast(pa.int64())).as_py()
    if span["min"] == span["max"] and len(rows["lat"].unique()) > 2 * len(rows["user"].unique()):
        raise NotATraceError(
            "every fix has the same time, which must be a placeholder. Export it with its times."
        )


def _all_within(values: np.ndarray, low: int, high: int) -> bool:
    """False for NaN too. Clean data is the usual case, and this costs it least."""
    return bool(values.min(initial=low) >= low and values.max(initial=high) <= high)
