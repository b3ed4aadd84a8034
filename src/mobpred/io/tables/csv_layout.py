"""The layout of a delimited file: its separator, where its rows start, and its columns."""

import csv
import re
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.settings import ReadSettings
from mobpred.io.text import Text
from mobpred.io.values.columns import match_roles

SEPARATORS = ",\t;| "
HEAD_BYTES = 1 << 16
MAX_TITLE_LINES = 100


class Layout(NamedTuple):
    separator: str
    names: list[str]
    first_byte: int  # of the rows, in UTF-8
    first_line: int


def find_layout(text: Text, settings: ReadSettings) -> Layout:
    head = next(text.blocks(), b"")[:HEAD_BYTES]
    if b"\0" in head[:1024]:
        raise NotATraceError("not a text table. Save it as CSV, in UTF-8.")
    lines = head.splitlines(keepends=True)
    filled = list(islice((at for at, line in enumerate(lines) if line.strip()), MAX_TITLE_LINES))
    if not filled:
        raise NotATraceError("the file is empty.")
    if settings.header:
        at, separator = _find_header(lines, filled, settings.columns)
        names, first = _split(lines[at], separator), at + 1
        is_timed = match_roles(names, settings.columns).keys() & {"time", "date"}
        if is_timed and filled[-1] > at and _is_units_row(lines[first], separator):
            first += 1
    else:
        first = filled[0]
        # A comma may be a decimal one, so any other separator goes before it.
        separator = next((mark for mark in "\t;|," if mark.encode() in lines[first]), " ")
        names = [str(at + 1) for at in range(len(_split(lines[first], separator)))]
    return Layout(separator, names, sum(map(len, lines[:first])), first + 1)


def _find_header(lines: list[bytes], filled: list[int], chosen: Mapping) -> tuple[int, str]:
    """The first line, and the separator, that give the most known column names."""
    best, most = (filled[0], ","), 0.0
    for at in filled:
        for separator in SEPARATORS:
            if separator.encode() not in lines[at]:
                continue
            names = _split(lines[at], separator)
            roles = match_roles(names, {k: v for k, v in chosen.items() if not v.isdecimal()})
            # A title in words also splits on spaces, so there every word counts against it.
            score = len(roles) - (len(names) / 4 if separator == " " else 0)
            if score > most:
                best, most = (at, separator), score
        if most >= 2 and re.search(rb"\d\d[:.,]\d\d", lines[at]) and at > best[0]:
            break  # the rows have begun
    if not most:
        return filled[0], max(SEPARATORS[:-1], key=lambda mark: lines[filled[0]].count(ord(mark)))
    return best


def _split(line: bytes, separator: str) -> list[str]:
    try:
        text = line.decode(errors="ignore")  # the head may end inside a character
        fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise MobpredError(f"not a table: {error}.") from None
    return [field.strip() for field in fields]


def _is_units_row(line: bytes, separator: str) -> bool:
    fields = _split(line, separator)
    is_whole = any(fields) and not any(map(str.isdecimal, fields)) and line.count(b'"') % 2 == 0
    return is_whole and not re.search(rb"\d\d", line.replace(b"WGS84", b""))
