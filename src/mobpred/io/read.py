"""Reading for a notebook: files or a DataFrame in, one DataFrame out."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from mobpred.errors import MobpredError
from mobpred.io import containers, tabular
from mobpred.io.files import find_event_files, find_inputs
from mobpred.io.frame import to_frame
from mobpred.io.people import Person, by_person, split_people
from mobpred.io.schema import Notes, is_events
from mobpred.io.screen import require_mostly_usable
from mobpred.io.stream import only_users, stream_tables
from mobpred.settings import ReadSettings

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def read(path: Source, **settings: Any) -> pd.DataFrame:
    """Read fixes from a file, a folder or a DataFrame.

    Parameters
    ----------
    path
        CSV, TSV, Parquet, GeoParquet, GPX, a Google export, Geolife or StudentLife; a folder with
        one file or folder per person; or a DataFrame, also scikit-mobility's or trackintel's.
    **settings
        ``users``, ``timezone``, ``columns``, ``header``, ``date_order``, ``time_unit`` and
        ``one_person``, as in docs/settings.md.

    Returns
    -------
    pandas.DataFrame
        ``user`` (text), ``time`` (UTC), ``lat`` and ``lon`` or else ``location``, and
        ``trajectory`` if the data has it. By user and time, with equal times in file order.
        ``attrs["notes"]`` lists what was recognised, assumed and dropped.
    """
    notes = Notes()
    return _to_frame(read_tables(path, ReadSettings.parse(settings), notes)[0], notes)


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
    tables = _events(path, ReadSettings.parse(settings), notes)
    if not tables:
        raise MobpredError(f"{_name(path)}: no events found.")
    return _to_frame(by_person(tables), notes)


def read_people(
    source: Source, events: Iterable[Source], settings: ReadSettings, notes: Notes
) -> Iterator[Person]:
    """Everyone in `source`, with the events that it holds or that are given beside it."""
    fixes, event_tables = read_tables(source, settings, notes)
    for each in events:
        event_tables += _events(each, settings, notes)
    return split_people(fixes, by_person(event_tables) if event_tables else None)


def read_tables(
    source: Source, settings: ReadSettings, notes: Notes
) -> tuple[pa.Table, list[pa.Table]]:
    """The fixes, by person, and any tables of events that came with them."""
    if isinstance(source, pd.DataFrame):
        tables = tabular.read_fixes(containers.open_frame(source), "1", settings, notes)
        found = _from_frame(tables, settings, notes)
    else:
        files = find_inputs(Path(source), settings.one_person)
        found = list(stream_tables(files, settings, notes, may_skip=len(files) > 1))
    fixes = [table for table in found if len(table) and not is_events(table)]
    events = [table for table in found if is_events(table)]
    notes.require_fixes(settings.users)
    found.clear()  # so that joining frees each part
    return by_person(fixes), events


def _events(source: Source, settings: ReadSettings, notes: Notes) -> list[pa.Table]:
    if isinstance(source, pd.DataFrame):
        own = Notes()
        tables = _from_frame(
            tabular.read_events(containers.open_frame(source), settings, own), settings, own
        )
        notes.counts.update(own.counts)
        return tables
    files = find_event_files([Path(source)])
    return [
        table for table in stream_tables(files, settings, notes, len(files) > 1) if is_events(table)
    ]


def _from_frame(tables: Iterable[pa.Table], settings: ReadSettings, notes: Notes) -> list[pa.Table]:
    found = [only_users(table, settings, notes) for table in tables]
    require_mostly_usable(notes)
    return found


def _name(source: Source) -> str:
    return "The DataFrame" if isinstance(source, pd.DataFrame) else os.fspath(source)


def _to_frame(table: pa.Table, notes: Notes) -> pd.DataFrame:
    frame = to_frame(table)
    frame.attrs["notes"] = [row for row in notes.rows() if row["kind"] != "found"]
    return frame
