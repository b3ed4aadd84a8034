"""A person's local time."""

import hashlib
import io
import struct
from collections import Counter
from datetime import tzinfo

import numpy as np
import pandas as pd
from dateutil.tz import tzfile

from mobpred.core.person import Person
from mobpred.core.units import MINUTE_US, SECOND_US
from mobpred.symbols.bins import first_in_bins

ZONE_LOOKUPS = 25


class Itinerary(str):
    """The name of a traveller's own zone, whose `rules` change the clock as their rows do."""

    rules: tzinfo


def zone_of(person: Person, chosen: str | None) -> str:
    """The chosen zone, or else the local time that the rows state, or else that of the positions."""
    if chosen:
        return chosen
    # Also if every row states its offset: only a named zone knows the clock changes still to come.
    zone, stated = _looked_up(person), person.offset_minutes
    if stated is None:
        return zone
    usual = (local_times(person.time_us, zone).tz_localize(None).asi8 - person.time_us) // MINUTE_US
    minutes = np.where(np.isnan(stated), usual, stated).astype(np.int64)
    if (minutes == usual).all():
        return zone
    if minutes.min() == minutes.max():
        return _name(minutes[0])
    itinerary = Itinerary(f"{_name(minutes.min())} to {_name(minutes.max())}")
    itinerary.rules = _rules(person.time_us, minutes)
    return itinerary


def local_times(time_us: np.ndarray, zone: str) -> pd.DatetimeIndex:
    rules = zone.rules if isinstance(zone, Itinerary) else zone
    return pd.DatetimeIndex(time_us.view("M8[us]"), tz="UTC").tz_convert(rules)


def _looked_up(person: Person) -> str:
    """The zone of most of the hours that have a fix, found offline."""
    if not person.has_positions:
        return "UTC"
    from tzfpy import get_tz

    hours = first_in_bins(person.time_us, 60)
    rows = hours[np.linspace(0, len(hours) - 1, min(ZONE_LOOKUPS, len(hours))).astype(int)]
    zones = Counter(map(get_tz, person.lon[rows].tolist(), person.lat[rows].tolist()))
    return zones.most_common(1)[0][0] or "UTC"


def _name(minutes: int) -> str:
    return "UTC{}{:02}:{:02}".format("-" if minutes < 0 else "+", *divmod(abs(minutes), 60))


def _rules(time_us: np.ndarray, minutes: np.ndarray) -> tzinfo:
    """As a zone file (RFC 8536), which is the only way to tell pandas of a changing offset."""
    rows = np.append(0, np.flatnonzero(np.diff(minutes)) + 1)
    offsets, kinds = np.unique(minutes[rows], return_inverse=True)
    seconds = np.append(-(2**31), time_us[rows[1:]] // SECOND_US).clip(-(2**31), 2**31 - 1)
    content = b"".join(
        [
            struct.pack(">4s16x6l", b"TZif", 0, 0, 0, len(rows), len(offsets), 1),
            seconds.astype(">i4").tobytes(),
            kinds.astype(np.uint8).tobytes(),
            *(struct.pack(">lxx", 60 * offset) for offset in offsets.tolist()),
            b"\0",
        ]
    )
    return tzfile(io.BytesIO(content), hashlib.sha256(content).hexdigest())  # pandas caches by name
