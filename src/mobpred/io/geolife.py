"""Geolife's PLT files, in a folder or in the official zip."""

import gzip
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from mobpred.errors import MobpredError, NotATraceError
from mobpred.io import _plt
from mobpred.io.files import InputFile, plt_owner
from mobpred.io.naming import reading
from mobpred.io.schema import SECOND_US, Notes, repeated
from mobpred.io.screen import require_mostly_usable, screen
from mobpred.io.times import EXCEL_DAY_OF_1970, MISSING

FILES_AT_ONCE = 48
MAX_ZIPPED_BYTES = 1 << 30
Load = Callable[[str], bytes]


def _load(path: str) -> bytes:
    content = Path(path).read_bytes()
    return gzip.decompress(content) if path.lower().endswith(".gz") else content


def read_plts(files: list[InputFile], notes: Notes, load: Load = _load) -> Iterator[pa.Table]:
    """One trajectory per file, in order. Threads work only a little ahead, to keep memory small."""

    def finish(future: Future) -> list[pa.Table]:
        tables, own = future.result()
        notes.counts.update(own.counts)
        return tables

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        running: deque[Future] = deque()
        for _, group in groupby(files, lambda file: file.owner):
            owned = list(group)
            for start in range(0, len(owned), FILES_AT_ONCE):
                running.append(pool.submit(_read_some, owned[start : start + FILES_AT_ONCE], load))
                if len(running) > 2 * pa.cpu_count():
                    yield from finish(running.popleft())
        for future in running:
            yield from finish(future)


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


def _rows(content: bytes) -> np.ndarray:
    rows, broken_line = _plt.parse(content)
    if broken_line:
        raise MobpredError(
            f"line {broken_line} is broken. A PLT file has six header lines, and then rows of "
            "lat,lon,0,feet,days,date,time."
        )
    if not rows.size:
        raise NotATraceError("the file has no rows of data.")
    return rows


def _table(rows: dict[InputFile, np.ndarray], notes: Notes) -> pa.Table:
    lat, lon, days = (np.concatenate([each[at] for each in rows.values()]) for at in range(3))
    micros = np.rint((days - EXCEL_DAY_OF_1970) * 86_400) * SECOND_US
    micros[~(np.abs(micros) < 1e18)] = MISSING
    file = np.repeat(
        np.arange(len(rows), dtype=np.int32), [each.shape[1] for each in rows.values()]
    )
    names = [Path(file.path).name.split(".")[0] for file in rows]
    columns = {
        "user": repeated(next(iter(rows)).owner, len(lat)),
        "time": micros.astype(np.int64),
        "lat": lat,
        "lon": lon,
        "trajectory": pa.DictionaryArray.from_arrays(file, names, safe=False),
    }
    return screen(columns, notes)
