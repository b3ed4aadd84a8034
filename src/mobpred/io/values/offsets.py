"""Offsets of local time from UTC, in minutes. They are NaN where only UTC itself is stated."""

import re
from functools import cache
from zoneinfo import available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.io.values.arrays import Column, as_array, as_numbers, as_numpy
from mobpred.io.values.context import as_text_labels

SIGNED = r"([-+−])([01]?\d):?(\d\d)?(?::00)?"
FAR_US = 10**16  # outside the times that are kept, and inside those that zones can convert
_known_zones = cache(available_timezones)


def offset_of(text: str) -> float:
    """From +05:30, UTC-7, or a number of hours, minutes, seconds or milliseconds, told by its size."""
    text, minutes = re.sub(r"(?i)^\(?(UTC|GMT) ?|\)$", "", text).replace(",", "."), np.nan
    if (found := re.fullmatch(SIGNED, text if text[:1] in "-+−" else f"+{text}")) and (
        ":" in text or re.fullmatch(r"\D(0\d|1[0-4])\d\d", text)
    ):
        minutes = (60 * int(found[2]) + int(found[3] or 0)) * (1 if found[1] == "+" else -1)
    elif re.fullmatch(r"[-+]?\d+(\.\d*)?", text):
        size = np.searchsorted([14, 840, 50_400], abs(float(text)))
        minutes = float(text) * 60 / (1, 60, 3600, 3_600_000)[size]
    return minutes if abs(minutes) <= 840 and minutes % 15 == 0 else np.nan


def parse_offsets(labels: pa.DictionaryArray) -> np.ndarray:
    minutes = [*map(offset_of, labels.dictionary.to_pylist()), np.nan]
    return np.array(minutes, np.float32)[as_numbers(labels)]


def is_zone(name: str) -> bool:
    """Such as Europe/Paris. Short names, such as CST, mean different things in different countries."""
    return name == "UTC" or ("/" in name and name in _known_zones())


def rows_by_zone(labels: pa.DictionaryArray) -> dict[str, np.ndarray]:
    names, codes = labels.dictionary.to_pylist(), as_numbers(labels)
    return {name: np.flatnonzero(codes == at) for at, name in enumerate(names) if is_zone(name)}


def offsets_at(time_us: np.ndarray, stated: pa.DictionaryArray) -> np.ndarray:
    """From a column of offsets, or of zones."""
    minutes = parse_offsets(stated)
    for zone, rows in rows_by_zone(stated).items():
        utc = pd.DatetimeIndex(time_us[rows].clip(-FAR_US, FAR_US).view("M8[us]"))
        local = utc.tz_localize("UTC").tz_convert(zone).tz_localize(None)
        minutes[rows] = (local - utc).total_seconds() / 60
    return minutes


def offsets_in(written: Column, times: Column) -> np.ndarray | None:
    """Of times that Arrow knows the zone of: from their ISO 8601 text, or else from their type."""
    if written.type == times.type:
        if times.type.tz == "UTC":
            return None
        ahead = pc.subtract(pc.local_timestamp(times), times.cast(pa.timestamp(times.type.unit)))
        return (as_numpy(ahead) / np.timedelta64(1, "m")).astype(np.float32)
    first = re.search(rf"Z$|{SIGNED}$", str(written[0]))
    if first and pc.all(pc.ends_with(written, first[0])).as_py():  # the usual case, made quick
        return None if first[0] == "Z" else np.full(len(times), offset_of(first[0]), np.float32)
    ends = pc.utf8_slice_codeunits(pc.utf8_rtrim_whitespace(written), -6)
    ends = as_array(ends).dictionary_encode()
    signed = pc.replace_substring_regex(ends.dictionary, r"^[^-+]*", "")
    return parse_offsets(as_text_labels(signed))[as_numbers(ends)]
