"""Result tables as CSV, with text that stays text in a spreadsheet."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mobpred.core.atomic import whole
from mobpred.core.errors import MobpredError

# A spreadsheet runs a cell that starts with = + - or @, so an apostrophe goes in front.
NEEDS_GUARD = r"^([=+\-@'])"
FilePath = str | os.PathLike[str]


def append_csv(table: pa.Table, stream: BinaryIO) -> None:
    """The header is written at the start of the stream only."""
    options = pyarrow.csv.WriteOptions(include_header=stream.tell() == 0)
    pyarrow.csv.write_csv(_replace_text(table, NEEDS_GUARD, r"'\1"), stream, options)


def write_csv(table: pa.Table, path: FilePath) -> None:
    with whole(path) as partial, partial.open("wb") as stream:
        append_csv(table, stream)


def read_csv(path: FilePath, schema: pa.Schema, absent: Collection[str] = ()) -> pa.Table:
    """The columns in `absent` are not in the file, and come back empty."""
    options = pyarrow.csv.ConvertOptions(
        column_types=schema,
        include_columns=[name for name in schema.names if name not in absent],
        null_values=[""],
        strings_can_be_null=True,
    )
    try:
        table = pyarrow.csv.open_csv(Path(path), convert_options=options).read_all()
    except (OSError, pa.ArrowException) as error:
        raise MobpredError(f"{path}: not a table as mobpred writes it: {error}") from None
    table = pa.concat_tables([schema.empty_table(), table], promote_options="default")
    return _replace_text(table, "^'", "")


def _replace_text(table: pa.Table, pattern: str, replacement: str) -> pa.Table:
    """In free text only: LABEL columns hold words of our own."""
    for at, field in enumerate(table.schema):
        if field.type == pa.string():
            table = table.set_column(
                at, field, pc.replace_substring_regex(table[at], pattern, replacement)
            )
    return table
