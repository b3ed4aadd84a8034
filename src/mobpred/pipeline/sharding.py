"""How the input files are shared out among jobs.

A file that is one person's is read by the job of that person's shard, so a change to it reruns that
shard alone. A file that could hold anyone is read first, into a store that every shard draws on.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mobpred.core.errors import MobpredError
from mobpred.core.settings import ReadSettings
from mobpred.io.protocol import InputFile
from mobpred.io.tables.csv_layout import find_layout
from mobpred.io.text import Text
from mobpred.io.values.columns import may_name_people
from mobpred.pipeline.stores import shard_of

GZIP_RATIO = 5
FIXES_PER_SHARD = 8_000_000
# Beyond these, looking into each table would slow the planning.
MAX_PEEKED_FILES, MAX_PEEKED_BYTES = 2000, 100_000_000


class Stamped(NamedTuple):
    file: InputFile
    size_bytes: int
    version: object = None  # changes whenever the file may have

    @property
    def unpacked_bytes(self) -> int:
        return self.size_bytes * (GZIP_RATIO if self.file.name.endswith(".gz") else 1)


def million_fixes(files: Iterable[Stamped]) -> float:
    """A rough guess."""
    return sum(each.unpacked_bytes / each.file.bytes_per_fix for each in files) / 1e6


def stamp(file: InputFile) -> Stamped:
    if not file.format:  # it is only listed as skipped
        return Stamped(file, 0)
    try:
        parts = [os.stat(path) for path in (file.path, *file.sidecars)]  # noqa: PTH116 (very many)
    except OSError as error:
        raise MobpredError(f"{file.path}: {error.strerror}.") from None
    version = [(part.st_mtime_ns, part.st_ctime_ns) for part in parts]
    return Stamped(file, sum(part.st_size for part in parts), version)


def shard_count(files: list[Stamped]) -> int:
    """A power of two, so that it seldom changes when files are added."""
    count = 1 << int(1e6 * million_fixes(files) // FIXES_PER_SHARD).bit_length()
    return 1 if count <= 2 else min(count, 1024)  # one job on all the cores is quicker than two


def share_out(
    files: list[Stamped], shards: int, settings: ReadSettings
) -> tuple[dict[int, list[Stamped]], dict[str, list[Stamped]]]:
    """Each shard's own files, and the others in batches named `fixes-N` and `events-N`.

    A batch is a run of files in name order. Read in turn, they give rows with equal times in one
    order, however many there are.
    """
    if shards == 1:
        return {0: files}, {}
    # Only all the files together tell whether a column of `context` holds numbers.
    may_peek = not settings.context and sum(f.file.names_people for f in files) <= MAX_PEEKED_FILES
    own, pooled, batches = defaultdict(list), defaultdict(list), defaultdict(list)
    for each in files:
        if each.file.is_events:
            pooled["events"].append(each)
        elif not each.file.names_people or (may_peek and _is_one_person(each, settings)):
            own[shard_of(each.file.owner, shards)].append(each)
        else:
            pooled["fixes"].append(each)
    for kind, alike in pooled.items():
        for number, each in enumerate(alike):
            batches[f"{kind}-{number * min(shards, len(alike)) // len(alike)}"].append(each)
    return dict(own), dict(batches)


def _is_one_person(stamped: Stamped, settings: ReadSettings) -> bool:
    if stamped.file.format != "delimited" or stamped.unpacked_bytes > MAX_PEEKED_BYTES:
        return False
    try:
        names = find_layout(Text(stamped.file.path), settings).names
    except Exception:  # the job that reads the file will say what is wrong with it
        return False
    return not may_name_people(names, settings.columns)
