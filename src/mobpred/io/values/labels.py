"""Ids of people, locations and trajectories."""

import re
from contextlib import suppress
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.io.values.arrays import Column, as_numbers, as_numpy

MAX_LABEL_CHARACTERS = 1000


def parse_labels(column: Column, are_people: bool = False) -> pa.DictionaryArray:
    """Ids as trimmed text, and null where empty. `007` stays `007`.

    A tab or a line break is a space, but in a person's id, where it would make another person.
    """
    chunks = pa.chunked_array(column).chunks or [pa.array([], column.type)]
    heads, lengths = zip(*map(_runs, chunks), strict=True)
    coded = pa.chunked_array(heads).dictionary_encode().combine_chunks()
    labels = pa.array([_label(v, are_people) for v in coded.dictionary.to_pylist()], pa.string())
    per_run = labels.dictionary_encode().take(coded.indices)
    return label_array(np.repeat(as_numbers(per_run), np.concatenate(lengths)), per_run.dictionary)


def _runs(ids: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Ids mostly come in long runs, and comparing neighbours is quicker than hashing them."""
    if len(ids) < 2 or ids.null_count or pa.types.is_dictionary(ids.type):
        return ids, np.ones(len(ids), int)
    changes = as_numpy(pc.indices_nonzero(pc.not_equal(ids[1:], ids[:-1])))
    heads = np.append(0, changes.astype(int) + 1)
    return ids.take(heads), np.diff(heads, append=len(ids))


def label_array(numbers: np.ndarray, dictionary: pa.Array) -> pa.DictionaryArray:
    mask = numbers < 0 if numbers.min(initial=0) < 0 else None
    return pa.DictionaryArray.from_arrays(numbers, dictionary, mask, safe=False)


def _label(value: object, is_person: bool) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a gap in a column of numbers turns them all into floats
    if (text := str(value)).isascii() and text.isalnum() and len(text) <= MAX_LABEL_CHARACTERS:
        return text  # there may be very many
    for encoding in () if text.isascii() else ("windows-1252", "latin-1"):
        with suppress(UnicodeError):  # Åsa is one person, also in a file that has her as Ã…sa
            text = text.encode(encoding).decode()
    text = normalize("NFC", text if is_person else re.sub(r"\s*[\t\r\n]\s*", " ", text)).strip()
    if len(text) > MAX_LABEL_CHARACTERS or re.search(r"[\x00-\x1f\x7f]", text):
        raise MobpredError(
            f"the id {text[:40]!r} has a line break or another control character, or "
            f"over {MAX_LABEL_CHARACTERS} characters."
        )
    return text or None


def id_from_name(file_name: str) -> str:
    """macOS stores Å as two characters, and a file name may hold bytes that are not text."""
    if file_name.isascii() and file_name.isprintable():  # there may be very many
        return file_name
    return re.sub(
        r"[\x00-\x1f\ud800-\udfff]", lambda bad: ascii(bad[0])[1:-1], normalize("NFC", file_name)
    )
