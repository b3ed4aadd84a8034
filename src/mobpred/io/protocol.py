"""What a format is: a module in `formats`, with `SUFFIXES`, `recognise` and `read`."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.rows import is_events, repeated
from mobpred.core.settings import ReadSettings
from mobpred.io.file_errors import broken_as_no_trace, reading
from mobpred.io.screen import require_mostly_usable, require_running_clock

MAX_HELD_ROWS = 1_000_000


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
    sidecars: tuple[str, ...] = ()  # the paths of other files that are read with it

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
                tables = (with_source(t, file, settings) for t in read_one(file, settings, own))
                yield from whole_or_nothing(tables, own)

    return read


def whole_or_nothing(tables: Iterator[pa.Table], notes: Notes) -> Iterator[pa.Table]:
    """One file's rows, held back until it proves sound, so that a broken file leaves none behind.

    A large file is handed on as it is read, to keep memory small, and so cannot be skipped.
    """
    held, rows = [], 0
    for table in tables:
        held.append(table)
        if (rows := rows + len(table)) > MAX_HELD_ROWS:
            break
    else:
        require_mostly_usable(notes)
        require_running_clock(held)
    try:
        with broken_as_no_trace():
            while held:
                yield held.pop(0)
            yield from tables
        require_mostly_usable(notes)
    except NotATraceError as error:
        raise MobpredError(str(error)) from None


def with_source(table: pa.Table, file: InputFile, settings: ReadSettings) -> pa.Table:
    """The files in a person's folder may also come from different devices."""
    if is_events(table) or not len(table):
        return table
    name = repeated(file.name, len(table))
    is_one_of_several = "/" in file.name or (settings.one_person and file.may_skip)
    is_owners = table["user"][0].as_py() == file.owner
    if is_one_of_several and is_owners and "device" not in table.column_names:
        table = table.append_column("device", name)
    return table.append_column("source", name)
