"""The 15 context features of Cuttone et al., Table 1. Row i holds what is known at stop i."""

import numpy as np

from mobpred.core.person import EVENT_KINDS, Events
from mobpred.core.units import MINUTE_US
from mobpred.entropy.rates import shannon_bits
from mobpred.predictors._counts import leaders
from mobpred.predictors.task import Task
from mobpred.symbols.codes import first_visits, lagged
from mobpred.symbols.earth import distances_m, unit_vectors

CATEGORIES = ("location", "hour", "weekhour", "weekday")
EVENT_COUNTS = ("sms_received", "sms_sent", "calls_received", "calls_sent")
FEATURES = (
    *CATEGORIES,
    *("weekend", "explore_before", "explore_now", "home", "d_from_home"),
    *EVENT_COUNTS,
    *("bt_entropy", "bt_unique"),
)
COUNTED_KINDS = {
    "calls": {"calls_received": "call_received", "calls_sent": "call_sent"},
    "sms": {"sms_received": "sms_received", "sms_sent": "sms_sent"},
}


def stop_features(task: Task) -> dict[str, np.ndarray]:
    """Features of the stops themselves, at the latest time that is known."""
    places, times = task.codes, task.told.append(task.arrivals[-1:])
    hour, weekday = times.hour.to_numpy(), times.day_of_week.to_numpy()
    is_new = first_visits(places)
    padded = np.append(places, places[:1])  # `leaders` looks strictly back, and home includes now
    home = leaders(np.zeros_like(padded), padded, padded, 1)[0][1:, 0]
    features = {
        "location": places,
        "hour": hour,
        "weekhour": 24 * weekday + hour,
        "weekday": weekday,
        "weekend": weekday >= 5,
        "explore_before": lagged(is_new),
        "explore_now": is_new,
        "home": places == home,
    }
    if task.lat is not None and task.lon is not None:
        points = unit_vectors(
            task.lat, task.lon
        )  # home is at its first stop: later ones are not known yet
        features["d_from_home"] = np.log1p(distances_m(points, points[is_new][home]) / 1000)
    return features


def event_features(
    events: Events, arrival_us: np.ndarray, window_minutes: int
) -> dict[str, np.ndarray]:
    """A stream that the person lacks gives no features, rather than zeros."""
    features, window_us = {}, window_minutes * MINUTE_US
    for stream in events.streams:
        for name, kind in COUNTED_KINDS.get(stream, {}).items():
            event_us = events.time_us[events.kind == EVENT_KINDS.index(kind)]
            features[name] = _count_in_windows(event_us, arrival_us, window_us)
    if "bluetooth" in events.streams:
        seen = events.kind == EVENT_KINDS.index("bluetooth")
        features |= _bluetooth_features(
            events.time_us[seen], events.peer[seen], arrival_us, window_us
        )
    return features


def _count_in_windows(event_us: np.ndarray, arrival_us: np.ndarray, window_us: int) -> np.ndarray:
    """log(1 + the events in [arrival - window, arrival))."""
    first, end = np.searchsorted(event_us, [arrival_us - window_us, arrival_us])
    return np.log1p(end - first)


def _bluetooth_features(
    sighting_us: np.ndarray, device: np.ndarray, arrival_us: np.ndarray, window_us: int
) -> dict[str, np.ndarray]:
    windows = np.searchsorted(sighting_us, [arrival_us - window_us, arrival_us]).T
    # Sorted, so that the sum does not depend on how the devices happen to be numbered.
    sightings = [np.sort(np.unique_counts(device[first:end]).counts) for first, end in windows]
    return {
        "bt_entropy": np.array([shannon_bits(counts) for counts in sightings]),
        "bt_unique": np.log1p([len(counts) for counts in sightings]),
    }
