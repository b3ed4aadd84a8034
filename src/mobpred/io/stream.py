"""Any input files as one stream of tables of fixes and events."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mobpred.errors import NotATraceError
from mobpred.io import containers, geolife, studentlife, tabular
from mobpred.io.files import FORMATS, InputFile
from mobpred.io.google import read_json
from mobpred.io.gpx import read_gpx
from mobpred.io.naming import reading
from mobpred.io.schema import Notes, is_events
from mobpred.io.screen import require_mostly_usable
from mobpred.settings import ReadSettings


def stream_tables(
    files: list[InputFile], settings: ReadSettings, notes: Notes, may_skip: bool
) -> Iterator[pa.Table]:
    """The wanted people's rows, in file order. With `may_skip`, a file may hold no trace."""
    files = [file for file in files if file.may_hold(settings.users)]
    for table in geolife.read_plts([file for file in files if file.format == "plt"], notes):
        yield only_users(table, settings, notes)
    for file in files:
        if file.format != "plt":
            with reading(file.path, file.name, notes, may_skip) as own:
                for table in _read_file(file, settings, own):
                    yield only_users(table, settings, notes)


def only_users(table: pa.Table, settings: ReadSettings, notes: Notes) -> pa.Table:
    """The rows of the people in the setting `users`, who are noted as found."""
    if settings.users is None:
        return table
    user = table["user"].combine_chunks()
    is_wanted = pc.is_in(user.dictionary, pa.array(settings.users))
    if not pc.all(is_wanted, min_count=0).as_py():
        table = table.filter(is_wanted.take(user.indices))
        notes.counts["unselected", "person not in the setting `users`"] += len(user) - len(table)
    if len(table) and not is_events(table):
        found = user.dictionary if len(user.dictionary) == 1 else table["user"].unique()
        notes.counts.update(("found", name) for name in found.to_pylist())
    return table


def _read_file(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    match file.format:
        case "geolife_zip":
            yield from geolife.read_zip(file.path, settings.users, notes)
        case "studentlife_tar":
            yield from studentlife.read_archive(file.path, settings.users, notes)
        case "studentlife":
            yield from studentlife.read_file(
                Path(file.path).read_bytes(), file.name, file.owner, notes
            )
        case _:
            yield from _read_general(file, settings, notes)
            require_mostly_usable(notes)


def _read_general(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    match file.format:
        case "delimited" | "parquet":
            if file.format == "parquet":
                table = containers.open_parquet(file.path)
            else:  # the settings for columns describe the fixes, not the events
                table = containers.open_delimited(
                    file.path, ReadSettings() if file.is_events else settings
                )
            if file.is_events:
                yield from tabular.read_events(table, settings, notes)
            else:
                yield from tabular.read_fixes(table, file.owner, settings, notes)
        case "gpx":
            yield read_gpx(file.path, file.name, file.owner, settings, notes)
        case "google":
            yield from read_json(file.path, file.owner, settings, notes)
        case _:
            raise NotATraceError(f"not a kind of file that mobpred reads: {', '.join(FORMATS)}.")
