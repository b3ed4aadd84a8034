"""The checks that every person's rows pass once they are together and in time order."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.core.errors import MobpredError
from mobpred.core.notes import AT_ONCE, Notes
from mobpred.core.rows import CONTEXT
from mobpred.core.settings import ReadSettings
from mobpred.io.assembled.devices import LEFT_BEHIND, left_behind
from mobpred.io.assembled.overlaps import is_several_people, suspects
from mobpred.io.assembled.strays import MIN_GAP_US, STRAY, stray_times
from mobpred.io.assembled.ties import BY_FILE_ORDER, DUPLICATE, duplicates, rounding_us
from mobpred.io.screen import NO_POSITION, form_of
from mobpred.io.values.arrays import as_array, as_numbers, as_numpy
from mobpred.io.values.context import numbers_or_labels
from mobpred.io.values.labels import label_array

MAX_RIVAL_SHARE = 0.25
ORIGINS = ("device", "source", "run")  # where a row came from, which only these checks need
RARE_ID = "location id of a person whose rows mostly have none"
People = list[tuple[str, slice]]


def checked(table: pa.Table, people: People, settings: ReadSettings, notes: Notes) -> pa.Table:
    """Without the rows that fail a check, and with the columns that people will have."""
    time_us, is_kept = as_numbers(table["time"]), np.ones(len(table), bool)

    def drop(reason: str, rows: slice | np.ndarray, is_faulty: np.ndarray | bool) -> None:
        notes.drop(reason, count := int(np.count_nonzero(is_kept[rows] & is_faulty)))
        notes.keep(form_of(table), -count)
        is_kept[rows] &= ~np.asarray(is_faulty)

    if {"lat", "location"} <= set(table.column_names):
        table = _without_rare_ids(table, people, notes)
        is_nowhere = np.isnan(as_numpy(table["lat"])) & as_numpy(table["location"].is_null())
        drop(NO_POSITION, slice(None), is_nowhere)
    if "end" in table.column_names and table["end"].null_count:
        _require_stays_or_fixes(table, people)
    spans = np.array([(rows.start, rows.stop) for _, rows in people], int).reshape(-1, 2)
    is_suspect = np.zeros(len(people), bool)
    if "source" in table.column_names:
        if len(at := np.flatnonzero(time_us[1:] == time_us[:-1])):
            tied, is_duplicate = _ties(table, people, time_us, at)
            drop(DUPLICATE, tied, is_duplicate & (settings.duplicates == "drop"))
            distinct = table.select(["user", "time"]).take(tied[~is_duplicate]).to_pandas()
            notes.counts["ordered", BY_FILE_ORDER] += int(distinct.duplicated(keep=False).sum())
        if settings.overlaps == "drop" and not settings.one_person:
            is_suspect = suspects(table, time_us, spans)
    has_eras = np.diff(time_us[spans - [0, 1]])[:, 0] >= MIN_GAP_US
    for number in np.flatnonzero(has_eras | is_suspect | ("device" in table.column_names)):
        user, rows = people[number]
        if has_eras[number]:
            drop(STRAY, rows, stray_times(time_us[rows]))
        if "device" in table.column_names:
            drop(LEFT_BEHIND, rows, _left_behind(table[rows], time_us[rows], user))
        if is_suspect[number] and not table["source"][rows].null_count:
            drop(AT_ONCE, rows, is_several_people(table[rows].filter(is_kept[rows])))
    table = table if is_kept.all() else table.filter(is_kept).combine_chunks()
    unsaid = [n for n in ("offset", "location") if n in table.column_names and _is_blank(table[n])]
    kept = (name for name in table.column_names if name not in (*ORIGINS, *unsaid))
    columns = {name: as_array(table[name]) for name in sorted(kept, key=lambda n: n == "offset")}
    typed = {name: numbers_or_labels(columns[name]) for name in columns if name.startswith(CONTEXT)}
    return pa.table(columns | typed)


def _is_blank(column: pa.ChunkedArray) -> bool:
    is_zero = pa.types.is_floating(column.type) and not (np.abs(as_numpy(column)) > 0).any()
    return is_zero or column.null_count == len(column)


def _ties(
    table: pa.Table, people: People, time_us: np.ndarray, at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows `at` have the time of the next. Both of each pair, and which of them are duplicates."""
    at = at[as_numpy(table["source"].take(at).is_valid())]
    own = table.take(tied := np.union1d(at, at + 1))
    rows = pd.DataFrame({name: as_numbers(own[name]) for name in own.column_names})
    spans = {own["user"][at].as_py(): code for at, code in rows["user"].drop_duplicates().items()}
    rounded = [spans[u] for u, span in people if u in spans and rounding_us(time_us[span])]
    said = rows.drop(columns=[*ORIGINS, "trajectory", "offset"], errors="ignore")
    return tied, duplicates(said, rows["run"].to_numpy(), rows["user"].isin(rounded).to_numpy())


def _left_behind(own: pa.Table, time_us: np.ndarray, user: str) -> np.ndarray:
    if "lat" not in own.column_names:
        return np.zeros(len(own), bool)
    devices = own["device"].chunk(0)
    lat, lon = as_numpy(own["lat"]), as_numpy(own["lon"])
    is_dropped, is_rival = left_behind(time_us, lat, lon, as_numbers(devices))
    if is_rival.mean() > MAX_RIVAL_SHARE:
        rival = str(devices[int(is_rival.argmax())].as_py())
        if rival.startswith(f"{user}/"):  # a file in the person's folder
            raise MobpredError(
                f"The files of `{user}` seem to hold several people: {rival} moves in one place "
                "while another moves elsewhere. Give a folder that has one file or folder for each "
                "person directly inside it."
            )
    return is_dropped


def _require_stays_or_fixes(table: pa.Table, people: People) -> None:
    for user, rows in people:
        if 0 < table["end"][rows].null_count < rows.stop - rows.start:
            raise MobpredError(
                f"`{user}` has both a file of stays, with end times, and a file of fixes. Study "
                "them apart, or read the stays as fixes with --columns end=none."
            )


def _without_rare_ids(table: pa.Table, people: People, notes: Notes) -> pa.Table:
    """Location ids cannot be a person's places if most of the person's positions lack one."""
    ids = table["location"].chunk(0)
    codes = as_numbers(ids).copy()
    for _, rows in people:
        if np.mean(codes[rows] < 0) > 0.5:
            notes.counts["replaced", RARE_ID] += int(np.sum(codes[rows] >= 0))
            codes[rows] = -1
    at = table.column_names.index("location")
    return table.set_column(at, "location", label_array(codes, ids.dictionary))
