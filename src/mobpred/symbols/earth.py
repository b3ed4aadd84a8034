"""Distances on a spherical Earth."""

from typing import Any

import numpy as np

RADIUS_M = 6_371_008.8


def unit_vectors(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """Positions on the unit sphere, where nearness needs no care at the poles or the date line."""
    north, east = np.radians(lat), np.radians(lon)
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def chord(distance_m: Any) -> Any:
    """The straight line between unit vectors that are `distance_m` apart on the ground."""
    return 2 * np.sin(distance_m / RADIUS_M / 2)


def distances_m(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Great-circle distances between rows of unit vectors."""
    x, y, z = np.square(end - start).T
    return 2 * RADIUS_M * np.arcsin(np.minimum(np.sqrt(x + y + z) / 2, 1))
