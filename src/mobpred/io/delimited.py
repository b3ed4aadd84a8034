"""CSV and TSV files, as blocks of text columns."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from mobpred.errors import MobpredError
from mobpred.io import _rows
from mobpred.io._rows import Kind
from mobpred.io.layout import Layout
from mobpred.io.schema import TIME
from mobpred.io.text import utf8_blocks

MAX_LINE_BYTES = 1 << 20
ISO_TIME = re.compile(rb"\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[-+].+)?")


def read_blocks(
    path: str, layout: Layout, wanted: Mapping[int, str]
) -> Iterator[Callable[[], pa.Table]]:
    """For each block, a function that parses the wanted columns, which it names by position.

    `wanted` maps positions to roles. The quickest parser that can take a block does.
    """

    def parse(block: bytes, number: int) -> pa.Table:
        def first_line() -> int:  # only an error needs it
            earlier = islice(_whole_rows(path, layout.first_byte), number)
            return layout.first_line + sum(len(each.splitlines()) for each in earlier)

        return (
            _parse_plain(block, layout, wanted)
            or _parse_regular(block, layout, wanted)
            or _parse_ragged(block, layout, wanted, first_line)
        )

    for number, block in enumerate(_whole_rows(path, layout.first_byte)):
        yield partial(parse, block, number)


def _whole_rows(path: str, skip: int) -> Iterator[bytes]:
    rest = b""
    for block in utf8_blocks(path):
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


def _parse_plain(block: bytes, layout: Layout, wanted: Mapping[int, str]) -> pa.Table | None:
    """Parse rows with no quotes, whose positions and times are all written like the first row's."""
    first = block[: block.find(b"\n")].rstrip(b"\r").split(layout.separator.encode())
    if len(first) != len(layout.names) or b'"' in block or "date" in wanted.values():
        return None
    kinds = [Kind.SKIP] * len(first)
    for at, role in wanted.items():
        if role == "time" and (found := ISO_TIME.fullmatch(first[at])):
            kinds[at] = Kind.UTC_TIME if found[1] else Kind.LOCAL_TIME
        else:
            kinds[at] = Kind.DECIMAL if role in ("lat", "lon") else Kind.TEXT
    if Kind.DECIMAL not in kinds or layout.separator == " ":
        return None
    values, broken_line = _rows.parse(block, 0, ord(layout.separator), bytes(kinds))
    if broken_line:
        return None
    columns = {}
    for at, own in zip(sorted(wanted), values, strict=True):
        if kinds[at] == Kind.TEXT:
            buffers = [None, *map(pa.py_buffer, own)]
            columns[str(at)] = pa.Array.from_buffers(pa.large_string(), len(own[0]) - 1, buffers)
        else:  # a copy, or the column would keep the whole block's arrays alive
            columns[str(at)] = pa.array(own.copy(), TIME if kinds[at] == Kind.UTC_TIME else None)
    return pa.table(columns)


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
                pyarrow.csv.ReadOptions(
                    use_threads=False, column_names=[*map(str, range(width)), *spare]
                ),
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


def _parse_ragged(
    block: bytes, layout: Layout, wanted: Collection[int], first_line: Callable[[], int]
) -> pa.Table:
    width = len(layout.names)
    columns: dict[int, list[str]] = {at: [] for at in wanted}
    lines = io.StringIO(block.decode(), newline="")
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    done = 0
    try:
        for fields in reader:
            if fields and fields[0].startswith("#") and len(fields) != width:
                fields = []
            if len(fields) > width and any(field.strip() for field in fields[width:]):
                hint = " With decimal commas, save it with semicolons between the fields."
                raise MobpredError(
                    f"line {first_line() + done} has {len(fields)} fields, but the header has {width}."
                    + (hint if layout.separator == "," else "")
                )
            for at, column in columns.items():
                column.append(fields[at] if at < len(fields) else "")
            done = reader.line_num
    except csv.Error as error:
        raise MobpredError(
            f"line {first_line() + done} has a quote that is not closed: {error}."
        ) from None
    return pa.table({str(at): pa.array(column, pa.string()) for at, column in columns.items()})
