"""Columns of degrees, points and labels, however they were typed."""

import re
import unicodedata
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.errors import MobpredError

MAX_LABEL_CHARACTERS = 1000
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
Column: TypeAlias = pa.Array | pa.ChunkedArray


def is_text(column: Column) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def as_numpy(column: Column) -> np.ndarray:
    if isinstance(column, pa.ChunkedArray) and column.num_chunks == 1:
        column = column.chunk(0)  # which needs no copy
    return column.to_numpy(zero_copy_only=False)


def only_matching(text: Column, pattern: str) -> Column:
    """Null where the whole text does not match."""
    return pc.if_else(pc.match_substring_regex(text, f"^(?:{pattern})$"), text, None)


def parse_degrees(column: Column) -> np.ndarray:
    """Decimal degrees, and NaN for what is not a number."""
    with suppress(pa.ArrowInvalid):
        return as_numpy(column.cast(pa.float64()))
    text = pc.utf8_trim_whitespace(column)
    with suppress(pa.ArrowInvalid):
        return as_numpy(pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64()))
    text = pc.replace_substring(text, ",", ".")
    with suppress(pa.ArrowInvalid):
        return as_numpy(text.cast(pa.float64()))
    text = pc.utf8_upper(pc.utf8_normalize(text, "NFKC"))
    for pattern, plain in [
        (r"\s*(°|DEG(REES)?)\s*|^'", ""),
        (r"^[−–]", "-"),
        (r"^([\d.]+)\s*[SW-]$|^[SW]\s*([\d.]+)$|^\(([\d.]+)\)$", r"-\1\2\3"),
        (r"^([\d.]+)\s*[NE]$|^[NE]\s*([\d.]+)$", r"\1\2"),
    ]:
        text = pc.replace_substring_regex(text, pattern, plain)
    return as_numpy(only_matching(text, NUMBER).cast(pa.float64()))


def parse_points(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Latitudes and longitudes from WKT, WKB or GeoArrow points."""
    if is_text(column):
        column = pc.extract_regex(
            column, rf"(?i)POINT\s*Z?M?\s*\(\s*(?P<x>{NUMBER})\s+(?P<y>{NUMBER})"
        )
    if pa.types.is_struct(column.type):
        return parse_degrees(pc.struct_field(column, "y")), parse_degrees(
            pc.struct_field(column, "x")
        )
    if not (pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)):
        raise MobpredError("the geometry column does not hold points.")
    absent = b"\1\1\0\0\0" + np.full(2, np.nan, "<f8").tobytes()
    heads = pc.binary_slice(column.fill_null(absent), 0, len(absent)).cast(pa.binary(len(absent)))
    raw = pa.concat_arrays(getattr(heads, "chunks", [heads])).buffers()[1]
    little, big = (np.frombuffer(raw, f"u1,{end}u4,{end}f8,{end}f8", len(column)) for end in "<>")
    shape, lon, lat = (
        np.where(little["f0"], little[name], big[name]) for name in ("f1", "f2", "f3")
    )
    if ((shape & 0x3FFFFFFF) % 1000 != 1).any():
        raise MobpredError("the geometry column has shapes other than points.")
    return lat, lon


def parse_labels(column: Column) -> pa.DictionaryArray:
    """Ids as trimmed text, and null where empty. `007` stays `007`."""
    chunks = pa.chunked_array(column).chunks or [pa.array([], column.type)]
    heads, lengths = zip(*map(_runs, chunks), strict=True)
    coded = pa.chunked_array(heads).dictionary_encode().combine_chunks()
    labels = pa.array([_label(value) for value in coded.dictionary.to_pylist()], pa.string())
    per_run = labels.dictionary_encode().take(coded.indices)
    return label_array(
        np.repeat(label_numbers(per_run), np.concatenate(lengths)), per_run.dictionary
    )


def _runs(ids: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Ids mostly come in long runs, and comparing neighbours is quicker than hashing them."""
    if len(ids) < 2 or ids.null_count or pa.types.is_dictionary(ids.type):
        return ids, np.ones(len(ids), int)
    heads = np.append(
        0, as_numpy(pc.indices_nonzero(pc.not_equal(ids[1:], ids[:-1]))).astype(int) + 1
    )
    return ids.take(heads), np.diff(heads, append=len(ids))


def label_numbers(labels: pa.DictionaryArray) -> np.ndarray:
    """Each item's place in the dictionary, and -1 for null."""
    return as_numpy(labels.indices.fill_null(-1) if labels.null_count else labels.indices)


def label_array(numbers: np.ndarray, dictionary: pa.Array) -> pa.DictionaryArray:
    mask = numbers < 0 if numbers.min(initial=0) < 0 else None
    return pa.DictionaryArray.from_arrays(numbers, dictionary, mask, safe=False)


def _label(value: object) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a gap in a column of numbers turns them all into floats
    text = unicodedata.normalize("NFC", str(value)).strip()
    if len(text) > MAX_LABEL_CHARACTERS or re.search(r"[\x00-\x1f\x7f]", text):
        raise MobpredError(
            f"the id {text[:40]!r} has a control character, or over {MAX_LABEL_CHARACTERS} characters."
        )
    return text or None
