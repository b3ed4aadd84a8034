"""The 15 context features of Cuttone et al., Table 1. Row i holds what is known at stop i."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from mobpred.entropy.rates import shannon_bits
from mobpred.prediction._counts import leaders
from mobpred.symbols.codes import encode, first_visits, lagged
from mobpred.symbols.earth import distances_m

CATEGORIES = ("location", "hour", "weekhour", "weekday")
EVENT_COUNTS = ("sms_received", "sms_sent", "calls_received", "calls_sent")
FEATURES = (
    *CATEGORIES,
    *("weekend", "explore_before", "explore_now", "home", "d_from_home"),
    *EVENT_COUNTS,
    *("bt_entropy", "bt_unique"),
)
MODELS = {
    **{feature: (feature,) for feature in FEATURES},
    **{f"location+{clock}": ("location", clock) for clock in ("hour", "weekhour", "weekday")},
    "all": FEATURES,
}


def stop_features(
    places: np.ndarray, arrivals: pd.DatetimeIndex, points: np.ndarray | None
) -> dict[str, np.ndarray]:
    """Features of the stops themselves. `points` are their unit vectors, if they have positions."""
    hour, weekday = arrivals.hour.to_numpy(), arrivals.day_of_week.to_numpy()
    is_new = first_visits(places)
    padded = np.append(places, places[:1])  # `leaders` looks strictly back, and home includes now
    home = leaders(np.zeros_like(padded), padded, padded)[1:]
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
    if points is not None:  # home is where its first stop was: later stops are not known yet
        features["d_from_home"] = np.log1p(distances_m(points, points[is_new][home]) / 1000)
    return features


def count_in_windows(event_us: np.ndarray, arrival_us: np.ndarray, window_us: int) -> np.ndarray:
    """log(1 + the events in [arrival - window, arrival))."""
    first, end = np.searchsorted(event_us, [arrival_us - window_us, arrival_us])
    return np.log1p(end - first)


def bluetooth_features(
    sighting_us: np.ndarray, device: np.ndarray, arrival_us: np.ndarray, window_us: int
) -> dict[str, np.ndarray]:
    windows = np.searchsorted(sighting_us, [arrival_us - window_us, arrival_us]).T
    # Sorted, so that the sum does not depend on how the devices happen to be numbered.
    sightings = [np.sort(np.unique_counts(device[first:end]).counts) for first, end in windows]
    return {
        "bt_entropy": np.array([shannon_bits(counts) for counts in sightings]),
        "bt_unique": np.log1p([len(counts) for counts in sightings]),
    }


def design_matrices(features: Mapping[str, np.ndarray]) -> dict[str, sparse.csr_array]:
    """The matrix of each model whose features are all there. Categories are one-hot."""
    return {
        model: _matrix({name: features[name] for name in names})
        for model, names in MODELS.items()
        if features.keys() >= set(names)
    }


def _matrix(features: Mapping[str, np.ndarray]) -> sparse.csr_array:
    columns, values, width = [], [], 0
    for name, feature in features.items():
        is_category = name in CATEGORIES
        columns.append(
            width + (encode(feature) if is_category else np.zeros(len(feature), np.int32))
        )
        values.append(np.ones(len(feature)) if is_category else feature.astype(float))
        width = int(columns[-1].max()) + 1
    starts = np.arange(len(values[0]) + 1, dtype=np.int32) * len(features)
    return sparse.csr_array(
        (np.column_stack(values).ravel(), np.column_stack(columns).ravel(), starts)
    )
