"""What a row says about its own worth: its accuracy, and marks on outliers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.io.values.arrays import Column, as_numpy, is_text
from mobpred.io.values.numbers import parse_numbers

UNIT_M = {"km": 1000, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "feet": 0.3048}
# NMEA's letter for a void fix is V.
YES, NO = r"true|t|yes|y|1|1\.0|wahr|vrai", r"false|f|no|n|0|0\.0|falsch|faux|v|invalid|no ?fix"


def parse_accuracy_m(column: Column, name: str, has_decimal_commas: bool) -> np.ndarray:
    """In metres, unless the column's name gives another unit in brackets. NaN where unknown."""
    unit = re.search(r"[(\[]\s*(\w+)", name.lower())
    if is_text(column) and pc.any(pc.ends_with(column, "m")).as_py():
        column = pc.utf8_rtrim(column, "m")
    numbers = parse_numbers(column, has_decimal_commas and is_text(column))
    return as_numpy(numbers) * UNIT_M.get(unit[1] if unit else "m", 1)


def says(column: Column, answer: str) -> np.ndarray:
    """Where a flag is YES, or NO. An empty flag is neither."""
    found = pc.match_substring_regex(column.cast(pa.string()), rf"(?i)^\s*({answer})\s*$")
    return as_numpy(found.fill_null(False))
