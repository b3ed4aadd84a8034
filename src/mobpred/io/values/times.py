"""A column of times, in any usual spelling, as microseconds since 1970 in UTC."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.core.notes import UTC_ASSUMED, Notes
from mobpred.core.rows import TIME
from mobpred.core.units import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from mobpred.io.values.arrays import NUMERAL, Column, as_numbers, as_numpy, is_text, only_matching
from mobpred.io.values.dates import AmbiguousDatesError, days_since_epoch, settle_order
from mobpred.io.values.offsets import (
    FAR_US,
    SIGNED,
    offsets_at,
    offsets_in,
    parse_offsets,
    rows_by_zone,
)

MISSING = np.iinfo(np.int64).min  # NumPy's and pandas' NaT
WALL_CLOCK = pa.timestamp("us")
UNIT_US = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3}
# The least Unix time in each of those units: that of March 1973.
UNIT_STARTS = [1e8, 1e11, 1e14, 1e17]
EXCEL_DAY_OF_1970 = 25569
CLOCK = re.compile(
    r"(?i)(\d{1,2})(?::|(?=\d\d))(\d\d?)(?::?(\d\d?)(?:[.,](\d+))?)?"
    r"\s*(?:([ap])\.?m\.?)?\s*(.*?)\s*"
)
# Text splits into a date, a clock and a year, as in "Fri Mar 12 08:00:00 UTC 2021".
PARTS = (
    r"^(?P<date>.*?)(?:(?:,?\s+(?:at\s+)?|[Tt_]|^)"
    r"(?P<clock>\d{1,2}:\d.*?|\d{6}(?:[Z.+-].*)?)(?P<year>\s\d{4})?)?$"
)


@dataclass
class TimeParser:
    """Parses one file's times, block by block, and keeps what the first block settled."""

    notes: Notes
    zone: str | None = None
    unit: str | None = None
    date_order: str | None = None
    # The file's whole time column, for when one block leaves the date order open.
    reread: Callable[[], Iterable[Column]] | None = None
    has_unix_times: bool = False

    def parse(self, column: Column) -> np.ndarray:
        return self.columns(column)["time"]

    def columns(
        self, column: Column, people: np.ndarray | None = None, stated: Column | None = None
    ) -> dict[str, np.ndarray]:
        """`time`, which is MISSING where unreadable, and any `offset` that is given or written.

        `people` tells apart those who share a repeated hour. `stated` has offsets or zones, as labels.
        """
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        written, own_offset = column, None
        if is_text(column):
            column = _as_typed(column)
        if pa.types.is_date(column.type):
            column = column.cast(WALL_CLOCK)
        if pa.types.is_timestamp(column.type):
            time = as_numbers(column.cast(TIME, safe=False))
            is_local = np.full(len(time), column.type.tz is None)
            if column.type.tz and column.null_count < len(column):
                own_offset = offsets_in(written, column)
        elif is_text(column):
            time, is_local, own_offset = self._from_text(column)
        else:
            time, is_local = self._from_numbers(column)
        who = np.zeros(len(time), int) if people is None else people
        if stated is not None and not self.zone:
            time, is_local = self._as_stated(time, is_local, who, stated)
        if is_local.any() and (is_local := is_local & (time != MISSING)).any():
            self.notes.assume(UTC_ASSUMED.replace("UTC", self.zone or "UTC"))
            if self.zone not in (None, "UTC"):
                time = time.copy()
                time[is_local] = _from_wall_clock(time[is_local], who[is_local], str(self.zone))
        offset = own_offset if stated is None else offsets_at(time, stated)
        if offset is None or np.isnan(offset).all():
            return {"time": time}
        return {"time": time, "offset": offset}

    def _as_stated(
        self, time: np.ndarray, is_local: np.ndarray, people: np.ndarray, stated: Column
    ) -> tuple[np.ndarray, np.ndarray]:
        """Local times in UTC, by their rows' offsets or zones, and which rows had neither."""
        offset, is_wall = parse_offsets(stated), is_local & (time != MISSING)
        is_shifted = is_wall & ~np.isnan(offset)
        time = time - np.where(is_shifted, offset, 0).astype(np.int64) * MINUTE_US
        for zone, rows in rows_by_zone(stated).items():
            if len(rows := rows[is_wall[rows]]):
                time[rows] = _from_wall_clock(time[rows], people[rows], zone)
                is_shifted[rows] = True
        if is_shifted.any():
            self.notes.assume("times beside a column of offsets are local times")
        return time, is_local & ~is_shifted

    def _from_numbers(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        values = as_numpy(column.cast(pa.float64(), safe=False))
        known = values[values > 0][:1000]
        typical = float(np.median(known)) if len(known) else 0
        if self.unit is None and re.fullmatch(r"(19|20)\d{6}(\d{4}|\d{6})?", f"{typical:.0f}"):
            digits = column.cast(pa.int64(), safe=False).cast(pa.string())
            spaced = pc.replace_substring_regex(
                pc.utf8_rpad(digits, 14, "0"), r"^(\d{8})(\d{6})$", r"\1 \2"
            )
            return self._from_text(spaced)[:2]
        if self.unit == "excel":
            return from_excel_days(values), np.ones(len(values), bool)
        unit_us = UNIT_US[self.unit] if self.unit else self._units_us(values, typical)
        return as_time(np.round(values * unit_us)), np.zeros(len(values), bool)

    def _units_us(self, values: np.ndarray, typical: float) -> np.ndarray:
        """Each Unix time's own unit, as it may change midway. NaN for a placeholder near 0."""
        size = np.searchsorted(UNIT_STARTS, np.nan_to_num(values), "right")
        for unit, count in zip(UNIT_US, np.bincount(size, minlength=5)[1:], strict=True):
            if count:
                self.has_unix_times = True
                self.notes.recognise(f"Unix times in {unit}")
        if typical and not self.has_unix_times:
            raise MobpredError(
                f"times such as {typical:g} are not Unix times after 1973. Give their unit with "
                "`time_unit`: --time-unit s, ms, us, ns, or excel for a spreadsheet's day numbers."
            )
        return np.array([np.nan, *UNIT_US.values()])[size]

    def _from_text(self, text: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Parse each distinct date and each distinct clock once."""
        dates, clocks = _split(text)
        if self.date_order is None:
            self._settle_order(dates.dictionary.to_pylist())
        days = [days_since_epoch(date, self.date_order) for date in dates.dictionary.to_pylist()]
        day = np.array(days, float)[as_numpy(dates.indices)]
        parsed = np.array([_parse_clock(clock) for clock in clocks.dictionary.to_pylist()], float)
        clock, offset, minutes = parsed.reshape(-1, 3)[as_numpy(clocks.indices)].T
        time = as_time(day * DAY_US + clock - np.nan_to_num(offset))
        return time, np.isnan(offset), minutes.astype(np.float32)

    def _settle_order(self, dates: list[str]) -> None:
        try:
            self.date_order = settle_order(dates)
        except AmbiguousDatesError:
            if self.reread is None:
                raise
            every = {d for text in self.reread() for d in _split(text)[0].dictionary.to_pylist()}
            self.date_order = settle_order(sorted(every))
        if self.date_order:
            self.notes.recognise(f"dates in the order {self.date_order}")


def as_time(micros: np.ndarray) -> np.ndarray:
    """From floats, and MISSING for NaN and for what is too large."""
    return np.where(np.abs(micros) < 1e18, micros, MISSING).astype(np.int64)


def from_excel_days(days: np.ndarray) -> np.ndarray:
    return as_time(np.round((days - EXCEL_DAY_OF_1970) * 86_400) * SECOND_US)


def _as_typed(text: Column) -> Column:
    """Timestamps or numbers if all the text is such, and else the trimmed text."""
    if pc.all(pc.match_substring_regex(text[:100], r"^\s*\d[.,]\d{1,5}[eE]\+(09|1\d)")).as_py():
        raise MobpredError(
            "a spreadsheet has rounded the times, as in 1.61554E+12. Export them whole."
        )
    for _ in range(2):
        for kind in (TIME, WALL_CLOCK, pa.timestamp("ns", "UTC"), pa.timestamp("ns"), pa.float64()):
            with suppress(pa.ArrowInvalid):
                text[:100].cast(kind)  # failing is slow, so fail on a few
                return text.cast(kind)
        text = pc.utf8_trim_whitespace(text)
        text = pc.if_else(pc.equal(text, ""), None, text)
    sample = text.drop_null()[:1000]
    if only_matching(pc.replace_substring(sample, ",", "."), NUMERAL).null_count > len(sample) / 2:
        return text
    return only_matching(pc.replace_substring(text, ",", "."), NUMERAL).cast(pa.float64())


def _split(text: Column) -> tuple[pa.DictionaryArray, pa.DictionaryArray]:
    text = pa.chunked_array(pc.utf8_trim_whitespace(text.cast(pa.string())).fill_null(""))
    parts = pc.extract_regex(text.combine_chunks(), "(?s)" + PARTS)
    date = pc.binary_join_element_wise(parts.field("date"), parts.field("year"), "")
    return date.dictionary_encode(), parts.field("clock").dictionary_encode()


def _parse_clock(text: str) -> tuple[float, float, float]:
    """Microseconds since midnight, and from UTC, and the latter in minutes if it is local time's."""
    if not (found := CLOCK.fullmatch(text or "0:00")):
        return np.nan, np.nan, np.nan
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if hour > 24 or minute > 59 or second > 60:
        return np.nan, np.nan, np.nan
    if found[5]:
        hour = hour % 12 + 12 * (found[5].lower() == "p")
    clock = hour * HOUR_US + minute * MINUTE_US + round(float(f"{second}.{found[4] or 0}") * 1e6)
    name = found[6].strip("()[] ")
    zone = re.fullmatch(rf"(?i)(?:Z|UTC|GMT)?\s*(?:{SIGNED})?(?:\s*[(\[].*)?", name)
    if zone is None and re.fullmatch(r"[A-Za-z][A-Za-z/_ ]*", name):
        raise MobpredError(
            f"the zone `{name}` is a name, and some names mean different things in different "
            "countries. Write an offset, such as -05:00, or remove it and set `timezone` (--timezone)."
        )
    if zone is None or not name:
        return clock if zone else np.nan, np.nan, np.nan
    minutes = (60 * int(zone[2] or 0) + int(zone[3] or 0)) * (1 if zone[1] == "+" else -1)
    return clock, minutes * MINUTE_US, minutes if zone[1] else np.nan


def _from_wall_clock(wall: np.ndarray, people: np.ndarray, zone: str) -> np.ndarray:
    """MISSING for a time that the zone skips, or repeats where the rows' order cannot tell which."""
    clock = pd.DatetimeIndex(wall.clip(-FAR_US, FAR_US).view("M8[us]"))
    time = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").asi8.copy()
    unclear = np.flatnonzero(time == MISSING)
    nights = pd.Series(unclear).groupby([people[unclear], wall[unclear] // DAY_US])
    for _, night in nights:
        rows = night.to_numpy()
        if np.sign(np.diff(wall[max(rows[0] - 1, 0) : rows[-1] + 2])).sum() < 0:
            rows = rows[::-1]  # newest first
        with suppress(ValueError):
            time[rows] = clock[rows].tz_localize(zone, ambiguous="infer", nonexistent="NaT").asi8
    return time
