"""Geolife's PLT files, in a folder or in the official zip."""

import os
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.rows import repeated
from mobpred.core.settings import ReadSettings
from mobpred.core.threads import in_threads
from mobpred.io.archives import open_zip, visible_names
from mobpred.io.file_errors import reading
from mobpred.io.formats._plt import parse
from mobpred.io.protocol import InputFile, by_suffix
from mobpred.io.screen import require_mostly_usable, screen
from mobpred.io.text import open_bytes
from mobpred.io.values.labels import id_from_name
from mobpred.io.values.times import from_excel_days

SUFFIXES = (".plt", ".zip")
COMPANIONS = ("labels.txt", ".pdf", ".zip")  # the modes of transport, the user guide, the download
FILES_AT_ONCE = 48
MAX_ZIPPED_BYTES = 1 << 30
Load = Callable[[str], bytes]


def recognise(files: list[InputFile]) -> list[InputFile]:
    own = (file for file in files if file.suffix == ".plt")
    if plts := [file._replace(owner=_owner(file.path), bytes_per_fix=65) for file in own]:
        return plts + [f._replace(is_companion=True) for f in files if f.name.endswith(COMPANIONS)]
    return by_suffix((".zip",), bytes_per_fix=13, names_people=True)(files)


def read(files: list[InputFile], settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    """One trajectory per file."""
    yield from _read_plts([file for file in files if file.suffix == ".plt"], notes, _load)
    for file in (file for file in files if file.suffix == ".zip"):
        with reading(file.path, file.name, notes, file.may_skip) as own:
            yield from _read_zip(file, settings, own)


def _read_zip(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    with open_zip(file.path) as archive:
        names = [name for name in visible_names(archive) if name.endswith(".plt")]
        if not names:
            raise NotATraceError(
                "this zip is neither Geolife nor a Google Takeout. Unpack it, and give the folder."
            )
        if max(member.file_size for member in archive.infolist()) > MAX_ZIPPED_BYTES:
            raise MobpredError(f"a file in this zip is over {MAX_ZIPPED_BYTES:,} bytes.")
        members = (InputFile(name, name, _owner(name), may_skip=True) for name in names)
        wanted = [member for member in members if member.may_hold(settings.users)]
        yield from _read_plts(wanted, notes, archive.read)


def _owner(path: str) -> str:
    """The name of the folder above `Trajectory`, or else of the file's own folder."""
    *_, grandparent, parent, _ = ["", "geolife", *path.replace(os.sep, "/").split("/")]
    return id_from_name(grandparent if parent.lower() == "trajectory" else parent)


def _load(path: str) -> bytes:
    with open_bytes(path) as stream:
        return stream.read()


def _read_plts(files: list[InputFile], notes: Notes, load: Load) -> Iterator[pa.Table]:
    by_owner = [list(group) for _, group in groupby(files, lambda file: file.owner)]
    groups = (
        own[at : at + FILES_AT_ONCE] for own in by_owner for at in range(0, len(own), FILES_AT_ONCE)
    )
    for tables, own_notes in in_threads(lambda some: _read_some(some, load), groups):
        notes.add_file("a Geolife .plt file", own_notes)
        yield from tables


def _read_some(files: list[InputFile], load: Load) -> tuple[list[pa.Table], Notes]:
    """Some files of one person, as one table: most are too short to screen one by one."""
    notes, rows = Notes(), {}
    for file in files:
        with reading(file.path, _short_name(file), notes, file.may_skip) as own:
            rows[file] = _rows(load(file.path))
            own.recognise("Geolife PLT, times in UTC")
    if not rows:
        return [], notes
    together = Notes()
    table = _table(rows, together)
    if any(kind == "dropped" for kind, _ in together.counts):  # is one file mostly to blame?
        tables = []
        for file in rows:
            with reading(file.path, _short_name(file), notes, file.may_skip) as own:
                table = _table({file: rows[file]}, own)
                require_mostly_usable(own)
                tables.append(table)
        return tables, notes
    notes.counts.update(together.counts)
    return [table], notes


def _short_name(file: InputFile) -> str:
    return f"{file.owner}/{Path(file.path).name}"


def _rows(content: bytes) -> np.ndarray:
    rows, broken_line = parse(content)
    if broken_line:
        raise NotATraceError(
            f"line {broken_line} is broken. A PLT file has six header lines, and then rows of "
            "lat,lon,0,feet,days,date,time."
        )
    if not len(rows):
        raise NotATraceError("the file has no rows of data.")
    return rows


def _table(rows: dict[InputFile, np.ndarray], notes: Notes) -> pa.Table:
    lat, lon, days = (np.concatenate([each[:, at] for each in rows.values()]) for at in range(3))
    file = np.repeat(np.arange(len(rows), dtype=np.int32), [len(each) for each in rows.values()])
    names = [Path(file.path).name.split(".")[0] for file in rows]
    columns = {
        "user": repeated(next(iter(rows)).owner, len(lat)),
        "time": from_excel_days(days),
        "lat": lat,
        "lon": lon,
        "trajectory": pa.DictionaryArray.from_arrays(file, names, safe=False),
    }
    return screen(columns, notes)
