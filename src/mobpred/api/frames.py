"""From Arrow tables of people to the DataFrames that users get."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.rows import CONTEXT, LABEL, TIME
from mobpred.core.threads import all_in_threads
from mobpred.io.people import rows_by_user
from mobpred.io.values.arrays import as_numbers, as_numpy


def to_frame(table: pa.Table) -> pd.DataFrame:
    """A table from `by_person`, with the people in order of their ids. Each column is copied once."""
    people = rows_by_user(table)

    def in_order(values: np.ndarray) -> np.ndarray:
        return np.concatenate([values[:0], *(values[rows] for _, rows in people)])

    def column(name: str) -> Any:
        values = table[name].chunk(0)
        if name == "user":
            ends = np.cumsum([rows.stop - rows.start for _, rows in people], dtype=np.int64)
            users = pa.array([user for user, _ in people], pa.large_string())
            return pd.array(
                pc.run_end_decode(pa.RunEndEncodedArray.from_arrays(ends, users)), "str"
            )
        if values.type == LABEL:
            return pd.Categorical.from_codes(
                in_order(as_numbers(values)), values.dictionary.to_pandas()
            )
        if values.type == TIME:
            micros = in_order(as_numbers(values))
            return pd.DatetimeIndex(micros, dtype="datetime64[us, UTC]", copy=False).array
        return in_order(as_numpy(values))

    names = table.column_names
    columns = zip(names, all_in_threads(column, names), strict=True)
    return pd.DataFrame({name.removeprefix(CONTEXT): c for name, c in columns}, copy=False)
