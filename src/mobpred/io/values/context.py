"""The user's own columns. They travel as text, as only all the rows tell numbers from labels."""

import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.io.values.arrays import Column, as_array, is_scalar
from mobpred.io.values.numbers import parse_numbers

NO_VALUE = r"(?i)^(|na|n/a|#n/a|nan|null)$"


def as_text_labels(column: Column) -> pa.DictionaryArray:
    """Trimmed, and null where there is no value."""
    if not is_scalar(column):
        raise MobpredError("a column of `context` must hold numbers or text.")
    text = pc.utf8_trim_whitespace(as_array(column.cast(pa.string())))
    coded = text.dictionary_encode()
    is_missing = pc.match_substring_regex(coded.dictionary, NO_VALUE)
    return pc.if_else(is_missing, None, coded.dictionary).dictionary_encode().take(coded.indices)


def spellings(labels: pa.Array) -> list[str]:
    """One label for each way of writing. They tell `numbers_or_labels` as much as all would."""
    shapes = pc.replace_substring_regex(labels, r"\B\d", "1")
    return labels.take(pc.index_in(shapes.unique(), shapes)).to_pylist()


def numbers_or_labels(labels: pa.DictionaryArray) -> pa.Array:
    """Floats if every value is a number. Codes such as 007 stay labels."""
    numbers = parse_numbers(labels.dictionary)
    if numbers.null_count or pc.any(pc.match_substring_regex(labels.dictionary, r"^0\d")).as_py():
        return labels
    return numbers.take(labels.indices)
