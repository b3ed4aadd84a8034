"""Result tables: their declared columns, and holding rows to that declaration."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.core.rows import LABEL

DECIMALS = 10  # hides the last bits, in which maths libraries differ
# TEXT may come from the user. A LABEL is a word of our own.
TEXT, NUMBER, COUNT, LARGE_COUNT, ORDER, FLAG = (
    pa.string(),
    pa.float64(),
    pa.int32(),
    pa.int64(),
    pa.int16(),
    pa.bool_(),
)


def columns(**types: pa.DataType) -> pa.Schema:
    return pa.schema(types)


def numbers(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, NUMBER)


def conform(frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    """The frame in the schema's types, with floats rounded and NaN as null."""
    if not len(frame):
        return schema.empty_table()
    if odd := set(frame.columns) ^ set(schema.names):
        raise TypeError(f"The rows and their table's declaration differ in {sorted(odd)}.")
    arrays = []
    for column in schema:
        values = frame[column.name]
        if column.type == NUMBER:
            values = np.asarray(values, float).round(DECIMALS) + 0.0  # no negative zero
        kind = TEXT if column.type == LABEL else column.type
        arrays.append(pa.array(values, from_pandas=True).cast(kind).cast(column.type))
    return pa.table(arrays, schema=schema)


def as_frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(types_mapper={ORDER: pd.Int16Dtype()}.get)
