"""The rows of a CSV or TSV file, parsed by Arrow.

Arrow's own reader of blocks uses one core, so the file is cut into blocks here, for threads to parse.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.io.tables.csv_layout import Layout
from mobpred.io.tables.tabular import OVERLONG_ROWS, Block
from mobpred.io.text import Text
from mobpred.io.values.arrays import as_numpy

MAX_LINE_BYTES = 1 << 20


class BrokenRowError(Exception):
    """Its arguments are the number of lines before the row in its block, and what is wrong."""


def read_blocks(text: Text, layout: Layout, wanted: Mapping[int, str]) -> Iterator[Block]:
    """For each block, a function that parses the wanted columns, which it names by position.

    `wanted` maps positions to roles.
    """

    def parse(block: bytes, number: int) -> pa.Table:
        try:
            rows = _parse(block := _tidied(block, layout.separator), layout, wanted)
            if b'"' in block and (block.count(b'"') % 2 or len(rows) < len(block.splitlines())):
                _require_closed_quotes(block, layout)
            return rows
        except BrokenRowError as error:
            lines_before, fault = error.args
            earlier = islice(_whole_rows(text, layout.first_byte), number)
            line = layout.first_line + sum(len(each.splitlines()) for each in earlier)
            raise NotATraceError(f"line {line + lines_before} {fault}") from None

    for number, block in enumerate(_whole_rows(text, layout.first_byte)):
        yield partial(parse, block, number)


def _whole_rows(text: Text, skip: int) -> Iterator[bytes]:
    rest = b""
    for block in text.blocks():
        block, skip = block[skip:], max(0, skip - len(block))
        if len(block) > MAX_LINE_BYTES and (end := _last_row_end(block, rest.count(b'"'))):
            yield b"".join([rest, memoryview(block)[:end]])
            rest = block[end:]
        elif len(rest := rest + block) > 8 * MAX_LINE_BYTES:
            raise MobpredError(f"a row is longer than {MAX_LINE_BYTES:,} bytes.")
    if rest:
        yield rest


def _last_row_end(block: bytes, quotes_before: int) -> int:
    """Just past the last line end that is not inside quotes."""
    mark = b"\n" if b"\n" in block else b"\r"
    end = last = block.rfind(mark)
    quotes = quotes_before + (block.count(b'"', 0, end) if b'"' in block else 0)
    while quotes % 2:
        earlier = block.rfind(mark, 0, end)
        if earlier < max(0, last - MAX_LINE_BYTES):
            return last + 1  # a lone quote, as in 5" screen
        quotes, end = quotes - block.count(b'"', earlier, end), earlier
    return end + 1


def _tidied(block: bytes, separator: str) -> bytes:
    """Arrow takes no spaces before a field."""
    if separator != " " and not (b'"' in block and separator.encode() + b' "' in block):
        return block
    ends = re.escape(separator.encode()) + rb"\r\n"
    return re.sub(rb'(?<![^%s])(?:("(?:[^"]|"")*+")| +)' % ends, rb"\1", block)


def _require_closed_quotes(block: bytes, layout: Layout) -> None:
    """Arrow lets a stray quote swallow all up to the next. A remark's lines do not look like rows."""
    ends = re.escape(mark := layout.separator.encode()) + rb"\r\n"
    for field in re.finditer(rb'(?<![^%s])"((?:[^"]|"")*+)("(?![^%s]))?' % (ends, ends), block):
        has_time = re.search(rb"\d:\d\d|\d{8}|\d[-/.]\d+[-/.]\d", field[1])
        has_rows = has_time and field[1].count(mark) >= len(layout.names) - 1
        if (has_rows or not field[2]) and re.search(rb"[\r\n]", field[1]):
            lines = len(block[: field.start() + 1].splitlines()) - 1
            raise BrokenRowError(lines, "has a quote that is not closed.")


def _parse(block: bytes, layout: Layout, wanted: Mapping[int, str]) -> pa.Table:
    """Clean rows are converted as they are split. Any others are taken as text."""
    as_text = dict.fromkeys(wanted, pa.string())
    degrees = {at: pa.float64() for at, role in wanted.items() if role in ("lat", "lon")}
    with suppress(pa.ArrowInvalid):
        return _read(block, layout.separator, len(layout.names), as_text | degrees)
    return _parse_uneven(block, layout, list(wanted))


def _parse_uneven(block: bytes, layout: Layout, wanted: list[int]) -> pa.Table:
    """Rows may lack their last fields, have empty ones to spare, or be comments."""
    separator, width = layout.separator, len(layout.names)
    odd: dict[int, dict[int, str]] = defaultdict(dict)  # by count of fields, then by row

    def set_aside(row: Any) -> str:
        fields, line = (1, "") if row.text.startswith("#") else (row.actual_columns, row.text)
        odd[fields][row.number - 1] = line
        return "skip"

    def read(content: bytes, fields: int, on_odd: Callable[[Any], str] | None = None) -> pa.Table:
        taken = dict.fromkeys([*wanted, *range(width, fields)], pa.string())
        return _read(content, separator, fields, taken, on_odd)

    is_trailing = re.match(rb"[^\r\n]*", block)[0].count(separator.encode()) == width  # type: ignore[index]
    parts = [read(block, width + is_trailing, set_aside)]
    for count, lines in odd.items():
        parts.append(read("\n".join([*lines.values(), ""]).encode(), count))
    table = pa.concat_tables(parts, promote_options="default")
    if odd:
        aside = [number for rows in odd.values() for number in rows]
        table = table.take(np.argsort(np.append(np.delete(np.arange(len(table)), aside), aside)))
    fields = np.zeros(len(table), int)  # of the rows that have too many
    for at in range(width, width + table.num_columns - len(wanted)):
        is_filled = pc.not_equal(pc.utf8_trim_whitespace(table[str(at)]), "")
        fields[as_numpy(is_filled.fill_null(False))] = at + 1
    # A few are slips of the logger. Many mean that the header does not describe the rows.
    if len(overlong := np.flatnonzero(fields)) > max(1, len(table) // 4):
        hint = " With decimal commas, save it with semicolons between the fields."
        fault = f"has {fields[overlong[0]]} fields, but the header has {width}."
        raise BrokenRowError(overlong[0], fault + hint * (separator == ","))
    columns = {str(at): table[str(at)].fill_null("") for at in wanted}
    return pa.table(columns, metadata={OVERLONG_ROWS: str(len(overlong))}).filter(fields == 0)


def _read(
    block: bytes,
    separator: str,
    fields: int,
    types: Mapping[int, pa.DataType],
    on_odd_row: Callable[[Any], str] | None = None,
) -> pa.Table:
    names, has_quotes = [str(at) for at in range(fields)], b'"' in block
    return pyarrow.csv.read_csv(
        pa.py_buffer(block),
        pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=len(block) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char=has_quotes and '"',
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            null_values=[""],
            column_types={str(at): kind for at, kind in types.items()},
            include_columns=[str(at) for at in types],
            include_missing_columns=True,
        ),
    )
