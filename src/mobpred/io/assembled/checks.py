"""The checks that every person's rows pass once they are together and in time order."""

import numpy as np
import pyarrow as pa

from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.rows import CONTEXT
from mobpred.io.assembled.devices import LEFT_BEHIND, left_behind
from mobpred.io.assembled.strays import STRAY, stray_times
from mobpred.io.screen import form_of
from mobpred.io.values.arrays import as_numpy
from mobpred.io.values.context import numbers_or_labels
from mobpred.io.values.labels import label_array, label_numbers

MAX_RIVAL_SHARE = 0.25


def checked(table: pa.Table, people: list[tuple[str, slice]], notes: Notes) -> pa.Table:
    """Without stray times and devices left behind, and with the columns that people will have."""
    time_us = as_numpy(table["time"]).view(np.int64)
    is_stray, is_left = np.zeros(len(table), bool), np.zeros(len(table), bool)
    for user, rows in people:
        if (strays := stray_times(time_us[rows])) is not None:
            is_stray[rows] = strays
        if "device" in table.column_names:
            is_left[rows] = _left_behind(table[rows], time_us[rows], user) & ~is_stray[rows]
    if {"lat", "location"} <= set(table.column_names):
        table = _without_rare_ids(table, people, notes)
    columns = {
        name: numbers_or_labels(table[name].chunk(0)) if name.startswith(CONTEXT) else table[name]
        for name in table.column_names
        if name != "device"
    }
    table = pa.table(columns)
    if "end" in columns and table["end"].null_count:
        _require_stays_or_fixes(table, people)
    if not (is_stray.any() or is_left.any()):
        return table
    for reason, is_dropped in ((STRAY, is_stray), (LEFT_BEHIND, is_left)):
        notes.drop(reason, int(is_dropped.sum()))
        notes.keep(form_of(table), -int(is_dropped.sum()))
    return table.filter(~(is_stray | is_left)).combine_chunks()


def _left_behind(own: pa.Table, time_us: np.ndarray, user: str) -> np.ndarray:
    if "lat" not in own.column_names:
        return np.zeros(len(own), bool)
    devices = own["device"].chunk(0)
    lat, lon = as_numpy(own["lat"]), as_numpy(own["lon"])
    is_dropped, is_rival = left_behind(time_us, lat, lon, label_numbers(devices))
    if is_rival.mean() > MAX_RIVAL_SHARE:
        rival = str(devices[int(is_rival.argmax())].as_py())
        if rival.startswith(f"{user}/"):  # a file in the person's folder
            raise MobpredError(
                f"The files of `{user}` seem to hold several people: {rival} moves in one place "
                "while another moves elsewhere. Give a folder that has one file or folder for each "
                "person directly inside it."
            )
    return is_dropped


def _require_stays_or_fixes(table: pa.Table, people: list[tuple[str, slice]]) -> None:
    for user, rows in people:
        if 0 < table["end"][rows].null_count < rows.stop - rows.start:
            raise MobpredError(
                f"`{user}` has both a file of stays, with end times, and a file of fixes. Study "
                "them apart, or read the stays as fixes with --columns end=none."
            )


def _without_rare_ids(table: pa.Table, people: list[tuple[str, slice]], notes: Notes) -> pa.Table:
    """Location ids cannot be a person's places if most of the person's positions lack one."""
    ids = table["location"].chunk(0)
    codes = label_numbers(ids).copy()
    for _, rows in people:
        if np.mean(codes[rows] < 0) > 0.5:
            notes.counts["replaced", "location id of a person whose rows mostly have none"] += int(
                np.sum(codes[rows] >= 0)
            )
            codes[rows] = -1
    if codes.max() < 0:
        return table.drop_columns("location")
    at = table.column_names.index("location")
    return table.set_column(at, "location", label_array(codes, ids.dictionary))
