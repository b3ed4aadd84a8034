"""Geolife's PLT files, in a folder or in the official zip."""

import gzip
import zipfile
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from mobpred.errors import MobpredError, NotATraceError
from mobpred.io._rows import Kind, parse
from mobpred.io.files import InputFile, plt_owner
from mobpred.io.naming import reading
from mobpred.io.schema import SECOND_US, Notes, repeated
from mobpred.io.screen import require_mostly_usable, screen
from mobpred.io.threads import in_threads
from mobpred.io.times import EXCEL_DAY_OF_1970, MISSING

HEADER_LINES = 6
# lat, lon, 0, feet, days, date, time. The day count says all that the date and the time say.
KINDS = bytes([Kind.DECIMAL] * 2 + [Kind.SKIP] * 2 + [Kind.DECIMAL] + [Kind.SKIP] * 2)
FILES_AT_ONCE = 48
MAX_ZIPPED_BYTES = 1 << 30
Load = Callable[[str], bytes]


def _load(path: str) -> bytes:
    content = Path(path).read_bytes()
    return gzip.decompress(content) if path.lower().endswith(".gz") else content


def read_plts(files: list[InputFile], notes: Notes, load: Load = _load) -> Iterator[pa.Table]:
    """One trajectory per file, in order."""
    by_owner = [list(group) for _, group in groupby(files, lambda file: file.owner)]
    groups = (
        own[at : at + FILES_AT_ONCE] for own in by_owner for at in range(0, len(own), FILES_AT_ONCE)
    )
    for tables, own_notes in in_threads(lambda some: _read_some(some, load), groups):
        notes.counts.update(own_notes.counts)
        yield from tables


def read_zip(path: str, users: list[str] | None, notes: Notes) -> Iterator[pa.Table]:
    with zipfile.ZipFile(path) as archive:
        names = [
            n for n in sorted(archive.namelist()) if n.endswith(".plt") and "__MACOSX" not in n
        ]
        if not names:
            raise NotATraceError(
                "this zip has no Geolife .plt files. Unpack it, and give the folder."
            )
        if max(member.file_size for member in archive.infolist()) > MAX_ZIPPED_BYTES:
            raise MobpredError(f"a file in this zip is over {MAX_ZIPPED_BYTES:,} bytes.")
        files = [InputFile(name, name, "plt", plt_owner(name)) for name in names]
        yield from read_plts(
            [f for f in files if not users or f.owner in users], notes, archive.read
        )


def _read_some(files: list[InputFile], load: Load) -> tuple[list[pa.Table], Notes]:
    """Some files of one person, as one table."""
    notes, rows = Notes(), {}
    for file in files:
        with reading(
            file.path, f"{file.owner}/{Path(file.path).name}", notes, may_skip=True
        ) as own:
            rows[file] = _rows(load(file.path))
            own.recognise("Geolife PLT, times in UTC")
    if not rows:
        return [], notes
    together = Notes()
    table = _table(rows, together)
    if any(kind == "dropped" for kind, _ in together.counts):  # is one file mostly to blame?
        for file in rows:
            with reading(file.path, file.name, Notes(), may_skip=False) as own:
                _table({file: rows[file]}, own)
                require_mostly_usable(own)
    notes.counts.update(together.counts)
    return [table], notes


def _rows(content: bytes) -> list[np.ndarray]:
    rows, broken_line = parse(content, HEADER_LINES, ord(","), KINDS)
    if not broken_line and 0 < content.count(b"\n", 0, 1000) < HEADER_LINES - 1:
        broken_line = content.count(b"\n") + 1
    if broken_line:
        raise MobpredError(
            f"line {broken_line} is broken. A PLT file has six header lines, and then rows of "
            "lat,lon,0,feet,days,date,time."
        )
    if not len(rows[0]):
        raise NotATraceError("the file has no rows of data.")
    return rows


def _table(rows: dict[InputFile, list[np.ndarray]], notes: Notes) -> pa.Table:
    lat, lon, days = (np.concatenate([each[at] for each in rows.values()]) for at in range(3))
    micros = np.rint((days - EXCEL_DAY_OF_1970) * 86_400) * SECOND_US
    micros[~(np.abs(micros) < 1e18)] = MISSING
    file = np.repeat(np.arange(len(rows), dtype=np.int32), [len(each[0]) for each in rows.values()])
    names = [Path(file.path).name.split(".")[0] for file in rows]
    columns = {
        "user": repeated(next(iter(rows)).owner, len(lat)),
        "time": micros.astype(np.int64),
        "lat": lat,
        "lon": lon,
        "trajectory": pa.DictionaryArray.from_arrays(file, names, safe=False),
    }
    return screen(columns, notes)
