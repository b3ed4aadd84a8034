"""Reading for a notebook: files or a DataFrame in, one DataFrame out."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from mobpred.api.frames import to_frame
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.person import Person
from mobpred.core.rows import is_events
from mobpred.core.settings import ReadSettings
from mobpred.io.finding import find_event_files, find_inputs
from mobpred.io.people import apart, assembled, by_person, people_in
from mobpred.io.protocol import InputFile, whole_or_nothing, with_source
from mobpred.io.stream import only_users, stream_tables
from mobpred.io.tables.frames import open_frame
from mobpred.io.tables.roles import read_table

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def read(path: Source, **settings: Any) -> pd.DataFrame:
    """Read fixes, stays or check-ins from a file, a folder or a DataFrame.

    Parameters
    ----------
    path
        CSV, TSV, Excel, Parquet, GPX, a GIS file, a Google export, Geolife or StudentLife; a folder
        with one file or folder per person; or a DataFrame, also one of GeoPandas, scikit-mobility
        or trackintel.
    **settings
        ``users``, ``timezone``, ``columns``, ``header``, ``date_order``, ``time_unit``,
        ``one_person``, ``max_accuracy_m``, ``duplicates``, ``overlaps`` and ``context``, as
        in docs/settings.md.

    Returns
    -------
    pandas.DataFrame
        ``user`` (text), ``time`` (UTC), ``lat`` and ``lon`` or ``location`` or all three.
        Stays have ``end`` (UTC). ``trajectory``, ``accuracy`` (in metres) and ``offset`` (from
        UTC, in minutes) are there if the data has them, and so are the columns of ``context``.
        By user and time, with equal times in file order.
        ``attrs["notes"]`` lists what was recognised, assumed and dropped.

    Examples
    --------
    >>> rows = pd.DataFrame({"Timestamp": ["2024-03-04 08:00"], "Latitude": [1.3], "lng": [103.8]})
    >>> read(rows).columns.tolist()
    ['user', 'time', 'lat', 'lon']
    """
    notes = Notes()
    return _to_frame(read_fixes(path, ReadSettings.parse(settings), notes), notes)


def read_events(path: Source, **settings: Any) -> pd.DataFrame:
    """Read calls, SMS and Bluetooth sightings.

    Parameters
    ----------
    path
        A table with the columns ``user``, ``time``, ``kind`` and ``peer``, or StudentLife.
    **settings
        As for `read`.

    Returns
    -------
    pandas.DataFrame
        Those four columns, by user and time.
    """
    notes = Notes()
    _, tables = apart(_tables(path, ReadSettings.parse(settings), notes, is_events=True))
    if not tables:
        raise MobpredError(f"{_name(path)}: no events found.")
    return _to_frame(by_person(tables), notes)


def read_people(
    source: Source, events: Source | None, settings: ReadSettings, notes: Notes
) -> list[Person]:
    """Everyone in `source`, with the events that it holds or that are given beside it."""
    beside = [] if events is None else _tables(events, settings, notes, is_events=True)
    tables = chain(_tables(source, settings, notes), filter(is_events, beside))
    people = people_in(tables, notes, settings)
    notes.require_fixes(settings.users)
    return people


def read_fixes(source: Source, settings: ReadSettings, notes: Notes) -> pa.Table:
    fixes, _ = apart(_tables(source, settings, notes))
    notes.require_fixes(settings.users)
    table = assembled(fixes, settings, notes)
    notes.require_fixes(settings.users)
    return table


def files_of(
    source: Source | None, settings: ReadSettings, is_events: bool = False
) -> list[InputFile]:
    if source is None or isinstance(source, pd.DataFrame):
        return []
    files = (
        find_event_files([Path(source)])
        if is_events
        else find_inputs(Path(source), settings.one_person)
    )
    return [file for file in files if file.may_hold(settings.users)]


def _tables(
    source: Source, settings: ReadSettings, notes: Notes, is_events: bool = False
) -> Iterator[pa.Table]:
    if not isinstance(source, pd.DataFrame):
        yield from stream_tables(files_of(source, settings, is_events), settings, notes)
        return
    own = Notes()
    if "notes" in source.attrs and "max_accuracy_m" not in settings.model_fields_set:
        # A frame from `read` has been screened, perhaps by a looser limit than the default.
        settings = settings.model_copy(update={"max_accuracy_m": None})
    file = InputFile("", "", "1", is_events=is_events)
    tables = read_table(open_frame(source), file, settings, own)
    for table in whole_or_nothing((with_source(each, file, settings) for each in tables), own):
        yield only_users(table, settings, own)
    notes.counts.update(own.counts)


def _name(source: Source) -> str:
    return "The DataFrame" if isinstance(source, pd.DataFrame) else os.fspath(source)


def _to_frame(table: pa.Table, notes: Notes) -> pd.DataFrame:
    frame = to_frame(table)
    frame.attrs["notes"] = [row for row in notes.rows() if row["kind"] != "found"]
    return frame
