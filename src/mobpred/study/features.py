"""The context features that one person's data can give."""

import numpy as np

from mobpred.io.schema import EVENT_KINDS, MINUTE_US
from mobpred.prediction import context
from mobpred.study.prepared import Prepared, Visits

COUNTED_KINDS = {
    "calls": {"calls_received": "call_received", "calls_sent": "call_sent"},
    "sms": {"sms_received": "sms_received", "sms_sent": "sms_sent"},
}


def own_features(prepared: Prepared, visits: Visits) -> dict[str, np.ndarray]:
    """Those that need no events."""
    points = prepared.stop_points[visits.stop] if prepared.person.location is None else None
    return context.stop_features(visits.place, prepared.local(visits.arrival_us), points)


def context_features(prepared: Prepared, visits: Visits) -> dict[str, np.ndarray]:
    """A stream that the person lacks gives no features, rather than zeros."""
    features = own_features(prepared, visits)
    events, window_us = prepared.person.events, prepared.settings.window_minutes * MINUTE_US
    for stream in events.streams:
        for name, kind in COUNTED_KINDS.get(stream, {}).items():
            event_us = events.time_us[events.kind == EVENT_KINDS.index(kind)]
            features[name] = context.count_in_windows(event_us, visits.arrival_us, window_us)
    if "bluetooth" in events.streams:
        seen = events.kind == EVENT_KINDS.index("bluetooth")
        sightings = events.time_us[seen], events.peer[seen]
        features |= context.bluetooth_features(*sightings, visits.arrival_us, window_us)
    return features
