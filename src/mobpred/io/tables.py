"""Result tables as CSV, with text that stays text in a spreadsheet."""

import os
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mobpred.errors import MobpredError
from mobpred.io.atomic import whole
from mobpred.io.schema import LABEL

DECIMALS = 10  # hides the last bits, in which maths libraries differ
# A spreadsheet runs a cell that starts with = + - or @, so an apostrophe goes in front.
NEEDS_GUARD = r"^([=+\-@'])"
FilePath = str | os.PathLike[str]


def conform(frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    """The schema's columns, in its types, with floats rounded and NaN as null."""
    columns = []
    for field in schema:
        values = frame[field.name] if len(frame) else []
        if pa.types.is_floating(field.type):
            values = pd.Series(values, dtype=float).round(DECIMALS) + 0.0  # no negative zero
        kind = pa.string() if field.type == LABEL else field.type
        columns.append(pa.array(values, from_pandas=True).cast(kind).cast(field.type))
    return pa.table(columns, schema=schema)


def to_frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(types_mapper={pa.int16(): pd.Int16Dtype()}.get)


def append_csv(table: pa.Table, stream: BinaryIO) -> None:
    """The header is written at the start of the stream only."""
    options = pyarrow.csv.WriteOptions(include_header=stream.tell() == 0)
    pyarrow.csv.write_csv(_replace_text(table, NEEDS_GUARD, r"'\1"), stream, options)


def write_csv(table: pa.Table, path: FilePath) -> None:
    with whole(path) as partial, partial.open("wb") as stream:
        append_csv(table, stream)


def read_csv(path: FilePath, schema: pa.Schema) -> pa.Table:
    options = pyarrow.csv.ConvertOptions(
        column_types=schema,
        include_columns=schema.names,
        null_values=[""],
        strings_can_be_null=True,
    )
    try:
        table = pyarrow.csv.open_csv(Path(path), convert_options=options).read_all()
    except (OSError, pa.ArrowException) as error:
        raise MobpredError(f"{path}: not a table as mobpred writes it: {error}") from None
    return _replace_text(table, "^'", "")


def _replace_text(table: pa.Table, pattern: str, replacement: str) -> pa.Table:
    """In free text only: LABEL columns hold words of our own."""
    for at, field in enumerate(table.schema):
        if field.type == pa.string():
            table = table.set_column(
                at, field, pc.replace_substring_regex(table[at], pattern, replacement)
            )
    return table
