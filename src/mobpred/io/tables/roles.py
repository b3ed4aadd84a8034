"""Turns a table's columns into fixes or events, by the role that each plays."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.notes import Notes
from mobpred.core.person import EVENT_KINDS
from mobpred.core.rows import repeated
from mobpred.core.settings import ReadSettings
from mobpred.core.threads import in_threads
from mobpred.io.protocol import InputFile
from mobpred.io.screen import screen
from mobpred.io.tables.identity import SAMPLE_ROWS, require_one_person
from mobpred.io.tables.tabular import Block, Tabular
from mobpred.io.values.arrays import Column, as_numpy, is_text
from mobpred.io.values.columns import event_roles, row_id_column, trace_roles
from mobpred.io.values.dates import AmbiguousDatesError
from mobpred.io.values.labels import label_numbers, parse_labels
from mobpred.io.values.positions import parse_degrees, parse_points
from mobpred.io.values.times import TimeParser


def read_table(
    table: Tabular, file: InputFile, settings: ReadSettings, notes: Notes
) -> Iterator[pa.Table]:
    """Its fixes, or its events if it was given as a file of events."""
    if file.is_events:
        return _read(table, event_roles(table.names), "", settings, notes)
    return _fixes_of(table, file.owner, settings, notes)


def _fixes_of(
    table: Tabular, owner: str, settings: ReadSettings, notes: Notes
) -> Iterator[pa.Table]:
    roles = trace_roles(table.names, settings.columns)
    if settings.one_person:
        roles.pop("user", None)
    elif "user" not in roles and (at := _user_column(table, roles, settings)) is not None:
        roles["user"] = at
    if "user" not in roles:
        notes.assume("with no column of user ids, each file or folder is one person")
    return _read(table, roles, owner, settings, notes)


def _user_column(table: Tabular, roles: dict[str, int], settings: ReadSettings) -> int | None:
    """A column called `id` whose values repeat. Any other that looks like people is an error."""
    unused = {
        at: "user" for at, name in enumerate(table.names) if name and at not in roles.values()
    }
    if not unused:
        return None
    wanted = unused | {at: role for role, at in roles.items()}
    first = next(iter(table.blocks(wanted)), None)
    if first is None:
        return None
    rows = first().slice(0, SAMPLE_ROWS)
    at = row_id_column(table.names, roles)
    if at is not None and 0 < 2 * len(rows[str(at)].unique()) <= len(rows):
        return at
    if "lat" in roles:
        raw = {role: rows[str(at)] for role, at in roles.items()}
        with suppress(AmbiguousDatesError):  # the reading proper looks further, or says so
            times = TimeParser(Notes(), unit=settings.time_unit, date_order=settings.date_order)
            sample = {name: parse_degrees(raw[name]) for name in ("lat", "lon")}
            others = {table.names[at]: rows[str(at)] for at in unused}
            require_one_person(times.parse(_time_column(raw)), **sample, others=others)
    return None


def _read(
    table: Tabular, roles: dict[str, int], owner: str, settings: ReadSettings, notes: Notes
) -> Iterator[pa.Table]:
    found = ", ".join(f"{role} from `{table.names[at]}`" for role, at in roles.items())
    notes.recognise(f"{table.format}: {found}")

    wanted = {at: role for role, at in roles.items()}

    def by_role(block: Block) -> dict[str, Column]:
        rows = _without_blank_rows(block())
        return {role: rows[str(at)] for role, at in roles.items()}

    says_utc = re.search(r"(?i)utc|gmt", table.names[roles["time"]])
    times = TimeParser(
        notes,
        zone="UTC" if says_utc else settings.timezone,
        unit=settings.time_unit,
        date_order=settings.date_order,
        reread=lambda: (_time_column(by_role(block)) for block in table.blocks(wanted)),
    )
    for rows, own in in_threads(
        lambda block: _convert(by_role(block), owner, times), table.blocks(wanted)
    ):
        notes.counts.update(own.counts)
        yield from rows


def _convert(raw: dict[str, Column], owner: str, times: TimeParser) -> tuple[list[pa.Table], Notes]:
    rows, notes = len(raw["time"]), Notes()
    if not rows:
        return [], notes
    user = parse_labels(raw["user"]) if "user" in raw else repeated(owner, rows)
    columns = {"user": user, "time": times.parse(_time_column(raw), label_numbers(user))}
    if "point" in raw:
        columns["lat"], columns["lon"] = parse_points(raw["point"])
    columns |= {name: parse_degrees(raw[name]) for name in ("lat", "lon") if name in raw}
    columns |= {name: parse_labels(raw[name]) for name in ("location", "trajectory") if name in raw}
    if "kind" in raw:
        columns["kind"] = _event_kinds(raw["kind"])
        columns["peer"] = parse_labels(raw["peer"]) if "peer" in raw else repeated("", rows)
    return [screen(columns, notes)], notes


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


def _time_column(raw: dict[str, Column]) -> Column:
    """The times, joined to the dates if they are bare clock times."""
    time = raw["time"]
    if "date" not in raw or not (is_text(time) or pa.types.is_time(time.type)):
        return time
    time = time.cast(pa.string())
    if not pc.any(pc.match_substring_regex(time[:100], r"^\s*(\d{1,2}:\d\d|\d{6}\s*$)")).as_py():
        return time
    date = pc.replace_substring_regex(
        raw["date"].cast(pa.string()), r"[ T]0?0:00(:00(\.0*)?)?$", ""
    )
    time = pc.if_else(pc.equal(pc.utf8_trim_whitespace(time), ""), None, time)
    return pc.binary_join_element_wise(date, time, " ")


def _event_kinds(column: Column) -> pa.DictionaryArray:
    labels = parse_labels(column)
    plain = pc.replace_substring_regex(pc.utf8_lower(labels.dictionary), r"[ -]", "_")
    known = pa.array(EVENT_KINDS)
    return pa.DictionaryArray.from_arrays(pc.index_in(plain, known).take(labels.indices), known)
