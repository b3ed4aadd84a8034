"""Places: stops clustered by DBSCAN."""

import numpy as np
from scipy.spatial import KDTree

from mobpred.symbols.codes import encode
from mobpred.symbols.earth import chord


def cluster_places(points: np.ndarray, radius_m: float, min_stops: int) -> np.ndarray:
    """Each stop's place, for rows of unit vectors. A noise stop is a place of its own.

    The clusters are those of scikit-learn's DBSCAN with the haversine metric, whose set-up alone
    takes several times as long as this does for a typical person.
    """
    count = len(points)
    one, other = KDTree(points).query_pairs(chord(radius_m), output_type="ndarray").T
    source, target = np.concatenate([one, other]), np.concatenate([other, one])
    is_core = np.bincount(source, minlength=count) + 1 >= min_stops
    source, target = source[is_core[source]], target[is_core[source]]
    # Each stop takes the lowest label among the core stops that reach it.
    label = np.arange(count) + np.where(is_core, 0, count)
    while (label[source] < label[target]).any():
        np.minimum.at(label, target, label[source])
        label[is_core] = label[label[is_core]]
    return encode(label)
