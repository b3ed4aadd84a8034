"""Turns a table's columns into fixes or events, by the role that each plays."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.notes import Notes
from mobpred.core.person import EVENT_KINDS
from mobpred.core.rows import CONTEXT, repeated
from mobpred.core.settings import ReadSettings
from mobpred.core.threads import in_threads
from mobpred.core.units import DAY_US
from mobpred.io.protocol import InputFile, file_by_file
from mobpred.io.screen import screen
from mobpred.io.tables import yjmob
from mobpred.io.tables.choosing import FILE_SCOPE, SCOPE, choose_roles
from mobpred.io.tables.identity import SUSPECT, as_one_person, suspect_columns
from mobpred.io.tables.tabular import OVERLONG_ROWS, Block, Tabular
from mobpred.io.values.arrays import Column, as_numbers, as_numpy, is_text
from mobpred.io.values.columns import event_roles, simplified, zone_by_name
from mobpred.io.values.context import as_text_labels
from mobpred.io.values.labels import parse_labels
from mobpred.io.values.positions import in_hemisphere, parse_degrees, parse_points
from mobpred.io.values.quality import NO, YES, parse_accuracy_m, says
from mobpred.io.values.times import MISSING, TimeParser

Raw = dict[str, Column]  # one block's columns, by role


def table_reader(open_table: Callable[[InputFile, ReadSettings], Tabular]) -> Callable:
    """`read` for a format whose files are tables."""
    return file_by_file(
        lambda file, settings, notes: read_table(open_table(file, settings), file, settings, notes)
    )


def read_table(
    table: Tabular, file: InputFile, settings: ReadSettings, notes: Notes
) -> Iterator[pa.Table]:
    """Its fixes, or its events if it was given as a file of events."""
    if table.names == yjmob.NAMES and not settings.columns:
        table = yjmob.as_fixes(table, settings, notes)
    roles = event_roles(table.names) if file.is_events else choose_roles(table, settings)
    found = (f"{role.split(':')[0]} from `{table.names[at]}`" for role, at in roles.items())
    notes.recognise(f"{table.format}: {', '.join(found)}")
    if unused := [name for at, name in enumerate(table.names) if name and at not in roles.values()]:
        notes.counts["unused", "the columns " + ", ".join(f"`{n[:40]}`" for n in unused[:50])] = 1
    if "user" in roles:
        return _Reader(table, roles, file.owner, settings, notes).tables()
    notes.assume("with no column of user ids, each file or folder is one person")
    suspects = {} if settings.one_person else suspect_columns(table, roles)
    return as_one_person(_Reader(table, roles | suspects, file.owner, settings, notes).tables())


@dataclass
class _Reader:
    table: Tabular
    roles: dict[str, int]
    owner: str
    settings: ReadSettings
    notes: Notes

    def tables(self) -> Iterator[pa.Table]:
        for rows, own in in_threads(self._convert, self._blocks()):
            self.notes.counts.update(own.counts)
            yield from rows

    def _blocks(self) -> Iterable[Block]:
        return self.table.blocks({at: role for role, at in reversed(self.roles.items())})

    def _by_role(self, rows: pa.Table) -> Raw:
        rows = _without_blank_rows(rows)
        return {role: rows[str(at)] for role, at in self.roles.items()}

    @cached_property
    def _times(self) -> TimeParser:
        def reread() -> Iterator[Column]:
            for raw in (self._by_role(block()) for block in self._blocks()):
                yield from (_time_column(raw, role) for role in ("time", "end") if role in raw)

        zone = zone_by_name(self.table.names, self.roles["time"]) or self.settings.timezone
        return TimeParser(
            self.notes, zone, self.settings.time_unit, self.settings.date_order, reread
        )

    def _convert(self, block: Block) -> tuple[list[pa.Table], Notes]:
        parsed, notes = block(), Notes()
        overlong_rows = int((parsed.schema.metadata or {}).get(OVERLONG_ROWS, 0))
        notes.drop("more fields than the header has", overlong_rows)
        raw = self._by_role(parsed)
        if not (rows := len(raw["time"])):
            return [], notes
        user = parse_labels(raw["user"], True) if "user" in raw else repeated(self.owner, rows)
        for role in reversed([role for role in raw if role.startswith(SCOPE)]):
            scope = repeated(self.owner, rows) if role == FILE_SCOPE else parse_labels(raw[role])
            parts = (each.cast(pa.string()) for each in (scope, user))
            user = parse_labels(pc.binary_join_element_wise(*parts, "/"))
        stated = as_text_labels(raw["offset"]) if "offset" in raw else None
        parse = partial(self._times.columns, people=as_numbers(user), stated=stated)
        columns: dict = {"user": user, **parse(_time_column(raw, "time"))}
        if "end" in raw:
            end = parse(_time_column(raw, "end"))["time"]
            if "end_date" not in raw and _is_bare_clock(raw["end"]):  # then it has the start's date
                end = np.where((end != MISSING) & (end < columns["time"]), end + DAY_US, end)
            columns["end"] = end
        columns |= self._positions(raw) | self._quality(raw)
        for role, values in raw.items():
            if role in ("location", "trajectory", "device"):
                columns[role] = parse_labels(values)
            elif role.startswith((CONTEXT, SUSPECT)):
                columns[role] = as_text_labels(values)
        if "kind" in raw:
            columns.pop("offset", None)
            columns["kind"] = _event_kinds(raw["kind"])
            columns["peer"] = parse_labels(raw["peer"]) if "peer" in raw else repeated("", rows)
        return [screen(columns, notes, self.settings.max_accuracy_m)], notes

    def _positions(self, raw: Raw) -> dict[str, np.ndarray]:
        for role, order in (("point", ("lat", "lon")), ("point_lat_lon", ("lon", "lat"))):
            if role in raw:
                return dict(sorted(zip(order, parse_points(raw[role]), strict=True)))
        found = {}
        for role, side in (("lat", "north_south"), ("lon", "east_west")):
            if role in raw:
                degrees = parse_degrees(raw[role])
                if simplified(self.table.names[self.roles[role]]).endswith("e7"):
                    degrees = degrees / 1e7
                found[role] = in_hemisphere(degrees, raw[side]) if side in raw else degrees
        return found

    def _quality(self, raw: Raw) -> dict[str, np.ndarray]:
        marks = [says(raw[role], YES) for role in raw if role.startswith("outlier")]
        marks += [says(raw["valid"], NO)] if "valid" in raw else []
        found = {"is_flagged": np.any(marks, axis=0)} if marks else {}
        if "accuracy" in raw:
            name = self.table.names[self.roles["accuracy"]]
            found["accuracy"] = parse_accuracy_m(raw["accuracy"], name, _has_decimal_commas(raw))
        return found


def _without_blank_rows(block: pa.Table) -> pa.Table:
    if any(pa.types.is_timestamp(c.type) and not c.null_count for c in block.columns):
        return block
    is_blank = np.ones(len(block), bool)
    for column in sorted(block.columns, key=is_text):  # numbers are the quicker to rule it out
        if is_text(column):
            is_blank &= as_numpy(pc.binary_length(column).fill_null(0)) == 0
        else:
            is_blank &= as_numpy(column.is_null(nan_is_null=True))
        if not is_blank.any():
            return block
    return block.filter(~is_blank)


def _has_decimal_commas(raw: Raw) -> bool:
    """The latitudes show it, as they have no thousands."""
    is_typed = "lat" in raw and is_text(raw["lat"])
    return is_typed and bool(pc.any(pc.match_substring(raw["lat"], ",")).as_py())


def _is_bare_clock(time: Column) -> bool:
    if not (is_text(time) or pa.types.is_time(time.type)):
        return False
    first = time[:100].cast(pa.string())
    return bool(pc.any(pc.match_substring_regex(first, r"^\s*(\d{1,2}:\d|\d{6}\s*$)")).as_py())


def _time_column(raw: Raw, role: str) -> Column:
    """The times of starts or of ends, joined to the dates if they are bare clock times."""
    dates = raw.get("end_date" if role == "end" else "date", raw.get("date"))
    if dates is None or not _is_bare_clock(raw[role]):
        return raw[role]
    date = pc.replace_substring_regex(dates.cast(pa.string()), r"[ T]0?0:00(:00(\.0*)?)?$", "")
    time = raw[role].cast(pa.string())
    time = pc.if_else(pc.equal(pc.utf8_trim_whitespace(time), ""), None, time)
    return pc.binary_join_element_wise(date, time, " ")


def _event_kinds(column: Column) -> pa.DictionaryArray:
    labels = parse_labels(column)
    plain = pc.replace_substring_regex(pc.utf8_lower(labels.dictionary), r"[ -]", "_")
    known = pa.array(EVENT_KINDS)
    return pa.DictionaryArray.from_arrays(pc.index_in(plain, known).take(labels.indices), known)
