"""Google's monthly files of Semantic Location History, such as 2023/2023_MAY.json.

`google` reads them. Their names matter because months and years are not people.
"""

import re
from collections.abc import Iterator
from pathlib import PurePath

import pyarrow as pa

from mobpred.core.errors import NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.formats import google
from mobpred.io.protocol import InputFile, file_by_file
from mobpred.io.text import Text

SUFFIXES = (".json",)
MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
MONTHLY = re.compile(
    r"(?i)(?P<root>|.*?/)(semanti[^/]* [^/]*/)?((?P<year>\d{4})/(?=(?P=year)))?"
    rf"20\d\d_({MONTHS})\.json(\.gz)?"
)
RAW_HISTORY = ("Records.json", "Location History.json")
OWNER = "Semantic Location History"


def recognise(files: list[InputFile]) -> list[InputFile]:
    """Where the same export has the raw fixes, they are given to each month as its sidecar."""
    raw = {file.name: file.path for file in files if PurePath(file.name).name in RAW_HISTORY}
    return [
        file._replace(
            owner=file.owner if found["root"] else OWNER,
            bytes_per_fix=60,
            sidecars=tuple(raw[found["root"] + n] for n in RAW_HISTORY if found["root"] + n in raw),
        )
        for file in files
        if file.suffix in SUFFIXES and (found := MONTHLY.fullmatch(file.name))
    ]


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    if file.sidecars:
        raise NotATraceError("it only sums up the raw fixes beside it, which are read instead.")
    return google.read_export(Text(file.path), file.owner, settings, notes)
