"""What a format is: a module in `formats`, with `SUFFIXES`, `recognise` and `read`."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.file_errors import reading
from mobpred.io.screen import require_mostly_usable


class InputFile(NamedTuple):
    path: str
    name: str  # relative to the input: what notes and checksums call it
    owner: str  # whose rows these are, unless the file says otherwise
    format: str = ""  # empty if no format recognises it
    bytes_per_fix: float = math.inf  # a rough figure, for sharing out the work
    names_people: bool = False  # whether it may say itself whose rows it holds
    is_events: bool = False
    is_companion: bool = False  # it comes with a data set, holds no rows, and needs no mention
    may_skip: bool = False  # it came among others, so it is no error if it holds no trace

    @property
    def suffix(self) -> str:
        return "".join(self.name.lower().removesuffix(".gz").rpartition(".")[1:])

    def may_hold(self, users: list[str] | None) -> bool:
        return users is None or self.names_people or self.owner in users


class Format(Protocol):
    SUFFIXES: tuple[str, ...]

    def recognise(self, files: list[InputFile]) -> list[InputFile]:
        """Those of `files` that are of this format, with what their names tell filled in."""

    def read(
        self, files: list[InputFile], settings: ReadSettings, notes: Notes
    ) -> Iterator[pa.Table]:
        """Their rows in file order, in tables that have been through `screen`."""


def by_suffix(
    suffixes: tuple[str, ...], **facts: Any
) -> Callable[[list[InputFile]], list[InputFile]]:
    """`recognise` for a format that is known by its files' endings."""
    return lambda files: [file._replace(**facts) for file in files if file.suffix in suffixes]


def file_by_file(
    read_one: Callable[[InputFile, ReadSettings, Notes], Iterable[pa.Table]],
) -> Callable[[list[InputFile], ReadSettings, Notes], Iterator[pa.Table]]:
    """`read` from a function of one file. Errors name the file, and mostly bad files are refused."""

    def read(files: list[InputFile], settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
        for file in files:
            with reading(file.path, file.name, notes, file.may_skip) as own:
                yield from read_one(file, settings, own)
                require_mostly_usable(own)

    return read
