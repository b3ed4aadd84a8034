"""One person's fixes and events, as arrays."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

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
    """One person's fixes, in time order: `lat` and `lon`, or else `location` codes."""

    user: str
    time_us: np.ndarray
    lat: np.ndarray = field(default_factory=lambda: np.empty(0))
    lon: np.ndarray = field(default_factory=lambda: np.empty(0))
    location: np.ndarray | None = None
    trajectory: np.ndarray | None = None
    events: Events = field(default_factory=Events)

    def take(self, rows: np.ndarray | slice) -> "Person":
        """The same person with only those fixes, as one trajectory."""
        time = self.time_us[rows]
        if self.location is not None:
            return Person(self.user, time, location=self.location[rows], events=self.events)
        return Person(self.user, time, self.lat[rows], self.lon[rows], events=self.events)
