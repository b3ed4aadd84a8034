"""A person's local time."""

from collections import Counter

import numpy as np
import pandas as pd

from mobpred.core.person import Person
from mobpred.symbols.bins import first_in_bins

ZONE_LOOKUPS = 25


def zone_of(person: Person, chosen: str | None) -> str:
    """The chosen zone, or else that of most of the hours that have a fix, looked up offline."""
    if chosen or not person.has_positions:
        return chosen or "UTC"
    from tzfpy import get_tz

    hours = first_in_bins(person.time_us, 60)
    rows = hours[np.linspace(0, len(hours) - 1, min(ZONE_LOOKUPS, len(hours))).astype(int)]
    zones = Counter(map(get_tz, person.lon[rows].tolist(), person.lat[rows].tolist()))
    return zones.most_common(1)[0][0] or "UTC"


def local_times(time_us: np.ndarray, zone: str) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(time_us.view("M8[us]"), tz="UTC").tz_convert(zone)
