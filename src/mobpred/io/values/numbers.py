"""Quantities, which unlike degrees may be written with a mark between the thousands."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from mobpred.io.values.arrays import NUMERAL, Column, only_matching


def parse_numbers(column: Column, has_decimal_commas: bool = False) -> Column:
    """Floats, and null for what is not a number. The whole column tells what a comma means."""
    if not has_decimal_commas:  # with them, 4.800 is not 4.8
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return column.cast(pa.float64(), safe=False)
    text = pc.replace_substring_regex(column.cast(pa.string()), r"[\s\p{Zs}'’]", "")
    grouped = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
    has_comma = pc.match_substring(text, ",")
    is_grouped = pc.equal(has_comma, pc.match_substring_regex(text, grouped))
    is_grouping = not has_decimal_commas and pc.all(is_grouped).as_py()
    # Where every number has a comma and three more digits, those are decimals.
    if is_grouping and pc.any(pc.match_substring_regex(text, r"^[^,]*\d[^,]*$|\.")).as_py():
        text = pc.replace_substring(text, ",", "")
    else:
        text = pc.replace_substring_regex(text, r"^([-+]?[1-9]\d{0,2})\.(\d{3}(,|$))", r"\1\2")
        text = pc.replace_substring(text, ",", ".")
    return only_matching(text, NUMERAL).cast(pa.float64())
