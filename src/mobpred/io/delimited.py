"""CSV and TSV files, as blocks of text columns."""

import csv
import io
from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.csv

from mobpred.errors import MobpredError
from mobpred.io.layout import Layout
from mobpred.io.text import utf8_blocks

MAX_LINE_BYTES = 1 << 20


def read_blocks(path: str, layout: Layout, wanted: Collection[int]) -> Iterator[pa.Table]:
    """The wanted columns, named by their positions. Blank lines stay, so rows count lines."""
    line = layout.first_line
    for block in _whole_rows(path, layout.first_byte):
        table = _parse_regular(block, layout, wanted) or _parse_ragged(block, layout, wanted, line)
        line += len(table)
        yield table


def _whole_rows(path: str, skip: int) -> Iterator[bytes]:
    rest = b""
    for block in utf8_blocks(path):
        if len(rest) > MAX_LINE_BYTES and (end := _last_row_end(rest)):
            yield rest[:end] if end < len(rest) else rest
            rest = rest[end:]
        if len(rest) > 2 * MAX_LINE_BYTES:
            raise MobpredError(
                f"a row is longer than {MAX_LINE_BYTES:,} bytes, or a quote is open."
            )
        rest, skip = rest + block[skip:], 0
    if rest:
        yield rest


def _last_row_end(block: bytes) -> int:
    """Just past the last line end that is not inside quotes."""
    mark = b"\n" if b"\n" in block else b"\r"
    end = last = block.rfind(mark)
    quotes = block.count(b'"', 0, end) if b'"' in block else 0
    while quotes % 2:
        earlier = block.rfind(mark, 0, end)
        if earlier < max(0, last - MAX_LINE_BYTES):
            return last + 1  # a lone quote, as in 5" screen
        quotes, end = quotes - block.count(b'"', earlier, end), earlier
    return end + 1


def _parse_regular(block: bytes, layout: Layout, wanted: Collection[int]) -> pa.Table | None:
    """Parse rows that all have the header's fields, or all have one empty field more."""
    if layout.separator == " " or layout.separator.encode() + b' "' in block[:4096]:
        return None  # Arrow takes neither runs of spaces nor a space before a quote
    width, is_quoted = len(layout.names), b'"' in block
    for spare in ([], [str(width)]):
        columns = [*map(str, wanted), *spare]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(column_names=[*map(str, range(width)), *spare]),
                pyarrow.csv.ParseOptions(
                    delimiter=layout.separator,
                    ignore_empty_lines=False,
                    newlines_in_values=is_quoted,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(columns, pa.string()),
                    include_columns=columns,
                ),
            )
        except pa.ArrowInvalid:
            continue
        if is_quoted and block.count(b'"') % 2:
            return None  # Arrow would let an open quote swallow the rest
        if not spare or table[spare[0]].unique().to_pylist() == [""]:
            return table.drop_columns(spare)
    return None


def _parse_ragged(block: bytes, layout: Layout, wanted: Collection[int], line: int) -> pa.Table:
    width = len(layout.names)
    columns: dict[int, list[str]] = {at: [] for at in wanted}
    lines = io.StringIO(block.decode(), newline="")
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    start = line
    try:
        for fields in reader:
            if fields and fields[0].startswith("#") and len(fields) != width:
                fields = []
            if len(fields) > width and any(field.strip() for field in fields[width:]):
                hint = " With decimal commas, save it with semicolons between the fields."
                raise MobpredError(
                    f"line {start} has {len(fields)} fields, but the header has {width}."
                    + (hint if layout.separator == "," else "")
                )
            for at, column in columns.items():
                column.append(fields[at] if at < len(fields) else "")
            start = line + reader.line_num
    except csv.Error as error:
        raise MobpredError(
            f"line {start} has a quote that is not closed properly: {error}."
        ) from None
    return pa.table({str(at): pa.array(column, pa.string()) for at, column in columns.items()})
