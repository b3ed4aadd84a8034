"""Small tools for Arrow's columns."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.rows import TIME

NUMERAL = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
Column: TypeAlias = pa.Array | pa.ChunkedArray


def is_text(column: Column) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def is_scalar(column: Column) -> bool:
    """Whether its values can be written as text."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    is_opaque = isinstance(kind, pa.BaseExtensionType) or is_binary(column)
    return not (is_opaque or pa.types.is_nested(kind))


def is_binary(column: Column) -> bool:
    return pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)


def as_array(column: Column) -> pa.Array:
    """In one piece, with no copy if it is so already."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def as_numpy(column: Column) -> np.ndarray:
    return as_array(column).to_numpy(zero_copy_only=False)


def as_numbers(column: Column) -> np.ndarray:
    """Times as microseconds, and labels as their places in the dictionary, with -1 for null."""
    if not pa.types.is_dictionary(column.type):
        return as_numpy(column).view(np.int64) if column.type == TIME else as_numpy(column)
    indices = as_array(column).indices
    return as_numpy(indices.fill_null(-1) if indices.null_count else indices)


def only_matching(text: Column, pattern: str) -> Column:
    """Null where the whole text does not match."""
    return pc.if_else(pc.match_substring_regex(text, f"^(?:{pattern})$"), text, None)
