"""Puts rows in order of person and time, and splits them into people."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.notes import Notes
from mobpred.core.person import EVENT_KINDS, Events, Person
from mobpred.core.rows import CONTEXT, LABEL, is_events
from mobpred.core.settings import ReadSettings
from mobpred.core.threads import all_in_threads
from mobpred.io.assembled.checks import checked
from mobpred.io.assembled.ties import oldest_first
from mobpred.io.assembled.trajectories import mended_trajectories
from mobpred.io.screen import form_of
from mobpred.io.values.arrays import as_numbers, as_numpy
from mobpred.io.values.labels import label_array
from mobpred.io.values.times import MISSING


def joined(tables: list[pa.Table]) -> pa.Table:
    """One table with unbroken columns. The list is emptied, so that the parts' memory is freed."""
    table = pa.concat_tables(tables, promote_options="default")
    tables.clear()
    columns = dict(zip(table.column_names, table.columns, strict=True))
    del table
    names = list(columns)
    return pa.table(all_in_threads(lambda name: _unbroken(columns.pop(name)), names), names)


def by_person(tables: list[pa.Table]) -> pa.Table:
    """As `joined`, with each person's rows together and in time order, and ties in file order.

    Rows with a `source` gain `run`, which changes with the file and where its clock goes back.
    """
    table = joined(tables)
    person, time = as_numbers(table["user"]), as_numbers(table["time"])
    starts = person_starts(table)
    is_grouped = len(np.unique(person[starts])) == len(starts)
    breaks, names = np.flatnonzero(time[1:] < time[:-1]) + 1, []
    if "source" in table.column_names:
        file, names = as_numbers(table["source"]), table["source"].chunk(0).dictionary.to_pylist()
        breaks = np.union1d(breaks, np.flatnonzero(np.diff(file)) + 1) if names[1:] else breaks
    run, order = np.zeros(len(table), np.int32), None
    if not (is_grouped and np.isin(breaks, starts).all()):
        order = np.arange(len(run)) if is_grouped else as_numpy(pc.sort_indices(person)).astype(int)
        for rows in np.split(order, np.flatnonzero(np.diff(person[order])) + 1):
            own = time[rows]
            if not (names[1:] or (own[1:] < own[:-1]).any()):
                continue
            if names:
                rows[:] = rows[oldest_first(own, file[rows], names)]
                own = time[rows]
                run[rows[1:]] = np.cumsum((own[1:] < own[:-1]) | (np.diff(file[rows]) != 0))
            rows[:] = rows[np.argsort(own, kind="stable")]
    table = table.append_column("run", pa.array(run)) if names else table
    return table if order is None else table.take(order)


def person_starts(table: pa.Table) -> np.ndarray:
    """The first row of each run of one user."""
    person = as_numbers(table["user"])
    return np.append(0, np.flatnonzero(person[1:] != person[:-1]) + 1)[: len(table)]


def assembled(fixes: list[pa.Table], settings: ReadSettings, notes: Notes) -> pa.Table:
    """As `by_person`, after the checks that need all of a person's fixes."""
    table = by_person(fixes)
    return checked(table, rows_by_user(table), settings, notes)


def people_in(
    tables: Iterable[pa.Table], notes: Notes | None = None, settings: ReadSettings | None = None
) -> list[Person]:
    """Everyone in any tables of fixes and events, in order of their ids.

    Positions and bare location ids are kept apart here. `Notes.require_fixes` refuses the mixture,
    as only the notes can name the files.
    """
    fixes, events = apart(tables)
    every_event = by_person(events) if events else None
    forms: dict[str, list[pa.Table]] = {}
    for table in fixes:
        forms.setdefault(form_of(table), []).append(table)
    fixes.clear()
    rules = settings or ReadSettings(), notes or Notes()
    whole = filter(len, (assembled(alike, *rules) for alike in forms.values()))
    return [person for table in whole for person in split_people(table, every_event)]


def apart(tables: Iterable[pa.Table]) -> tuple[list[pa.Table], list[pa.Table]]:
    """Those of fixes, and those of events."""
    found = [table for table in tables if len(table)]
    return [each for each in found if not is_events(each)], list(filter(is_events, found))


def split_people(fixes: pa.Table, events: pa.Table | None = None) -> Iterator[Person]:
    """The people of tables that `assembled` and `by_person` have made, in order of their ids."""
    events_of = {}
    if events is not None and len(events):
        kinds = events["kind"].chunk(0)
        kind_number = as_numpy(pc.index_in(kinds.dictionary, pa.array(EVENT_KINDS)))
        time, kind, peer = (as_numbers(events[name]) for name in ("time", "kind", "peer"))
        columns = time, kind_number[kind], peer
        events_of = {
            user: Events(*(c[rows] for c in columns)) for user, rows in rows_by_user(events)
        }
    arrays = {name: as_numbers(fixes[name]) for name in fixes.column_names}
    context = [name.removeprefix(CONTEXT) for name in arrays if name.startswith(CONTEXT)]
    labels = {
        name: fixes[CONTEXT + name].chunk(0).dictionary.to_pylist()
        for name in context
        if fixes[CONTEXT + name].type == LABEL
    }
    ids = fixes["location"].chunk(0).dictionary if "location" in arrays else None
    for user, rows in rows_by_user(fixes):
        own = {name: values[rows] for name, values in arrays.items()}
        yield Person(
            user,
            own["time"],
            **_positions(own),
            location=None if ids is None else _locations(own, len(ids)),
            trajectory=mended_trajectories(own["time"], own.get("trajectory")),
            events=events_of.get(user, Events()),
            end_us=own["end"] if "end" in own and own["end"][0] != MISSING else None,
            context={name: own[CONTEXT + name] for name in context},
            context_labels=labels,
            location_ids=ids,
            accuracy_m=_if_stated(own.get("accuracy")),
            offset_minutes=_if_stated(own.get("offset")),
        )


def _locations(own: dict[str, np.ndarray], id_count: int) -> np.ndarray | None:
    """Among rows with ids, each position that lacks one is a place of its own."""
    if (codes := own["location"]).max() < 0:
        return None
    if (is_blank := codes < 0).any():
        _, spot = np.unique(own["lat"][is_blank] + 1j * own["lon"][is_blank], return_inverse=True)
        codes = codes.copy()
        codes[is_blank] = id_count + spot
    return codes


def _if_stated(values: np.ndarray | None) -> np.ndarray | None:
    return values if values is not None and (np.abs(values) > 0).any() else None


def _positions(own: dict[str, np.ndarray]) -> dict[str, Any]:
    """A venue with no position is put where the person was last seen before they first came to it."""
    stated: dict[str, Any] = {name: own[name] for name in ("lat", "lon") if name in own}
    if not (stated and "location" in own and np.isnan(own["lat"]).any()):
        return stated
    known = pd.DataFrame(stated).groupby(own["location"]).ffill()
    filled = known.fillna(known.ffill().bfill().groupby(own["location"]).transform("first"))
    found = {name: filled[name].dropna().to_numpy(copy=True) for name in stated}
    return found | {"is_unplaced": known["lat"].isna().to_numpy()} if len(found["lat"]) else {}


def _unbroken(column: pa.ChunkedArray) -> pa.Array:
    """One array. Arrow's own way to join many small dictionaries is far slower."""
    if column.num_chunks == 1:
        return column.chunk(0)
    if column.type != LABEL:
        return column.combine_chunks()
    labels = pa.concat_arrays([chunk.dictionary for chunk in column.chunks]).dictionary_encode()
    numbers, indices = as_numpy(labels.indices), np.zeros(len(column), np.int32)
    label = row = 0
    for chunk in column.chunks if len(labels.dictionary) != 1 or column.null_count else ():
        own = np.append(numbers[label : label + len(chunk.dictionary)], np.int32(-1))
        np.take(own, as_numbers(chunk), out=indices[row : row + len(chunk)], mode="wrap")
        label, row = label + len(chunk.dictionary), row + len(chunk)
    return label_array(indices, labels.dictionary)


def rows_by_user(table: pa.Table) -> list[tuple[str, slice]]:
    starts = person_starts(table)
    spans = (slice(*ends) for ends in pairwise([*starts.tolist(), len(table)]))
    return sorted(zip(table["user"].take(starts).to_pylist(), spans, strict=True))
