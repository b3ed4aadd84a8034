"""A zip from Google Takeout, which is one person's. It is read without being unpacked."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.archives import open_zip, visible_names
from mobpred.io.file_errors import UNREADABLE, reading
from mobpred.io.formats import google
from mobpred.io.protocol import InputFile, file_by_file, whole_or_nothing
from mobpred.io.text import Text

SUFFIXES = (".zip",)
# The names in a Takeout are in the account's language, so its files are told by their first key.
# They hold the same movement, and only the first kind that is there is read.
KEYS = (b"locations", b"semanticSegments", b"timelineObjects")
FIRST_KEY = re.compile(rb'[^{]{0,9}\{\s*"(\w+)"')


def recognise(files: list[InputFile]) -> list[InputFile]:
    zips = (file for file in files if file.suffix in SUFFIXES)
    return [file._replace(bytes_per_fix=15) for file in zips if _is_takeout(file.path)]


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    with open_zip(file.path) as archive:
        names = _history(archive, notes)
        for name in names:
            with reading(name, f"{file.name}/{name}", notes, may_skip=len(names) > 1) as own:
                tables = google.read_export(Text(name, archive.open), file.owner, settings, own)
                yield from whole_or_nothing(tables, own)


def _is_takeout(path: str) -> bool:
    with suppress(*UNREADABLE), zipfile.ZipFile(path) as archive:
        names = visible_names(archive)
        is_geolife = any(name.endswith(".plt") for name in names)
        return not is_geolife and any(re.search(r"^Takeout/|\.json$", name) for name in names)
    return False


def _history(archive: zipfile.ZipFile, notes: Notes) -> list[str]:
    by_key = defaultdict(list)
    for name in (name for name in visible_names(archive) if name.endswith(".json")):
        with archive.open(name) as stream:
            if found := FIRST_KEY.match(stream.read(200)):
                by_key[found[1]].append(name)
    kinds = [by_key[key] for key in KEYS if key in by_key]
    if not kinds:
        raise NotATraceError(f"{google.ON_THE_PHONE} If this is no Takeout, unpack it.")
    names, *others = kinds
    if others:
        notes.assume("a Takeout's monthly files only sum up its raw fixes, and are not read")
    months = [re.search(r"(?:^|/)(\d{4}_[^/]*)$", name) for name in names]
    if len({month[1] if month else "" for month in months}) < len(names):
        raise MobpredError(
            "it holds several exports, which may be different people's. Unpack it, and give a "
            "folder that has one file or folder for each person."
        )
    return names
