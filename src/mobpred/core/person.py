"""One person's fixes and events, as arrays."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

EVENT_KINDS = ("call_received", "call_sent", "sms_received", "sms_sent", "bluetooth")
EVENT_STREAMS = ("calls", "calls", "sms", "sms", "bluetooth")


class Events(NamedTuple):
    """One person's calls, SMS and Bluetooth sightings, in time order."""

    time_us: np.ndarray = np.empty(0, np.int64)
    kind: np.ndarray = np.empty(0, np.int32)  # an index into EVENT_KINDS
    peer: np.ndarray = np.empty(0, np.int32)

    @property
    def streams(self) -> list[str]:
        """Those of "bluetooth", "calls" and "sms" that have any event."""
        return sorted({EVENT_STREAMS[kind] for kind in np.flatnonzero(np.bincount(self.kind))})


@dataclass(frozen=True)
class Person:
    """One person's fixes or stays, in time order: `lat` and `lon`, `location` codes, or both.

    Stays have `end_us`. `context` holds the user's own columns: floats, or for text, int32 codes
    that index that column's `context_labels` and are -1 where the value is missing.
    """

    user: str
    time_us: np.ndarray
    lat: np.ndarray = field(default_factory=lambda: np.empty(0))
    lon: np.ndarray = field(default_factory=lambda: np.empty(0))
    location: np.ndarray | None = None
    trajectory: np.ndarray | None = None
    events: Events = field(default_factory=Events)
    end_us: np.ndarray | None = None
    context: dict[str, np.ndarray] = field(default_factory=dict)
    context_labels: dict[str, list[str]] = field(default_factory=dict)
    location_ids: pa.Array | None = None  # by code. A code beyond them is a position with no id.
    accuracy_m: np.ndarray | None = None  # as each fix states it, and NaN where one states none
    offset_minutes: np.ndarray | None = None  # of local time from UTC, likewise
    is_unplaced: np.ndarray | None = None  # rows whose position only stands in for an unknown one

    @property
    def has_positions(self) -> bool:
        return self.location is None or len(self.lat) > 0

    @property
    def known_positions(self) -> tuple[np.ndarray, np.ndarray]:
        """For showing: NaN where there is none, or one only stands in."""
        if not self.has_positions:
            return np.full(len(self.time_us), np.nan), np.full(len(self.time_us), np.nan)
        if self.is_unplaced is None:
            return self.lat, self.lon
        lat, lon = np.where(self.is_unplaced, np.nan, [self.lat, self.lon])
        return lat, lon

    def take(self, rows: np.ndarray | slice) -> "Person":
        """The same person with only those rows, as one trajectory."""
        return replace(
            self,
            time_us=self.time_us[rows],
            lat=self.lat[rows] if self.has_positions else self.lat,
            lon=self.lon[rows] if self.has_positions else self.lon,
            location=None if self.location is None else self.location[rows],
            trajectory=None,
            end_us=None if self.end_us is None else self.end_us[rows],
            accuracy_m=None if self.accuracy_m is None else self.accuracy_m[rows],
            offset_minutes=None if self.offset_minutes is None else self.offset_minutes[rows],
            is_unplaced=None if self.is_unplaced is None else self.is_unplaced[rows],
            context={name: values[rows] for name, values in self.context.items()},
        )
