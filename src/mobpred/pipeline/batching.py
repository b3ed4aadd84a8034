"""How the input files are shared out among jobs.

A file whose name says whose it is goes to that person's shard, so a change to it reruns that shard
alone. A file that names its own people could hold anyone, so every shard depends on it.
"""

import os
from collections import defaultdict
from typing import NamedTuple

from mobpred.errors import MobpredError
from mobpred.io.columns import may_name_people
from mobpred.io.files import OWNED_FORMATS, InputFile, shard_of
from mobpred.io.layout import find_layout
from mobpred.settings import ReadSettings

BYTES_PER_FIX = {
    "plt": 65,
    "parquet": 12,
    "geolife_zip": 13,
    "google": 150,
    "gpx": 100,
    "studentlife_tar": 400,
}
OTHER_BYTES_PER_FIX, GZIP_RATIO = 45, 5
FIXES_PER_SHARD = 6_000_000
SMALL_STUDY_FIXES = 500_000
MAX_PEEKED_FILES = 2000  # beyond this, looking into each table would slow the planning


class Stamped(NamedTuple):
    file: InputFile
    size: int
    changed_ns: tuple[int, ...] = ()

    @property
    def fixes(self) -> float:
        """A rough guess."""
        unpacked = self.size * (GZIP_RATIO if self.file.name.endswith(".gz") else 1)
        return unpacked / BYTES_PER_FIX.get(self.file.format, OTHER_BYTES_PER_FIX)


def stamp(file: InputFile) -> Stamped:
    if file.format == "unknown":  # it is only listed as skipped
        return Stamped(file, 0)
    try:
        status = os.stat(file.path)  # noqa: PTH116 (there may be very many)
    except OSError as error:
        raise MobpredError(f"{file.path}: {error.strerror}.") from None
    return Stamped(file, status.st_size, (status.st_mtime_ns, status.st_ctime_ns))


def shard_count(files: list[Stamped]) -> int:
    """A power of two, so that it seldom changes when files are added."""
    fixes = sum(each.fixes for each in files)
    return (
        2
        if fixes < SMALL_STUDY_FIXES
        else min(1024, max(4, 1 << int(fixes // FIXES_PER_SHARD).bit_length()))
    )


def make_batches(
    files: list[Stamped], shards: int, settings: ReadSettings
) -> dict[str, list[Stamped]]:
    """Batches by name: `own-SHARD`, `shared-N` and `events-N`.

    Shared batches are runs of files in name order. Read in turn, they give rows with equal times in
    one order, however many there are.
    """
    may_peek = sum(each.file.format not in OWNED_FORMATS for each in files) <= MAX_PEEKED_FILES
    batches, pooled = defaultdict(list), defaultdict(list)
    for each in files:
        file = each.file
        if file.is_events:
            pooled["events"].append(each)
        elif file.format in OWNED_FORMATS or (may_peek and _is_one_person(file, settings)):
            batches[f"own-{shard_of(file.owner, shards)}"].append(each)
        else:
            pooled["shared"].append(each)
    for kind, own in pooled.items():
        for number, each in enumerate(own):
            batches[f"{kind}-{number * min(shards, len(own)) // len(own)}"].append(each)
    return dict(batches)


def _is_one_person(file: InputFile, settings: ReadSettings) -> bool:
    try:
        if file.format == "delimited":
            return not may_name_people(find_layout(file.path, settings).names, settings.columns)
    except Exception:  # the job that reads the file will say what is wrong with it
        return False
    return False
