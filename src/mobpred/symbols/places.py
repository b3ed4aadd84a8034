"""Places: stops that lie together."""

import numpy as np

from mobpred.symbols import _places
from mobpred.symbols.codes import encode
from mobpred.symbols.earth import RADIUS_M, chord


def places_so_far(
    points: np.ndarray, radius_m: float, error_m: np.ndarray | None = None
) -> np.ndarray:
    """Each stop's place, from the stops before it alone, for rows of unit vectors.

    Stops that were found among fixes have an error, and a place is then their weighted centre.
    """
    error_m = np.zeros(len(points)) if error_m is None else np.ascontiguousarray(error_m)
    return _places.so_far(points * RADIUS_M, error_m, radius_m)


def cluster_places(points: np.ndarray, radius_m: float, min_stops: int) -> np.ndarray:
    """Each stop's place by DBSCAN, from all the stops. A noise stop is a place of its own."""
    if not len(points):
        return np.empty(0, np.int32)
    from sklearn import cluster, config_context  # slow to import

    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = cluster.DBSCAN(chord(radius_m), min_samples=min_stops, algorithm="kd_tree")
        labels = model.fit_predict(points)
    return encode(np.where(labels < 0, -1 - np.arange(len(labels)), labels))
