"""Positions as cells: HEALPix for Smith et al., a square grid for Cuttone et al."""

import hpgeom
import numpy as np

from mobpred.symbols.earth import RADIUS_M

FINEST_ORDER = 29  # of HEALPix, whose cells are then about a centimetre wide
WALKING_M_PER_MINUTE = 5000 / 60
ORIGIN = 2**28  # the number of a square grid's row at the equator, and its column at Greenwich


def healpix_cells(lat: np.ndarray, lon: np.ndarray, order: int) -> np.ndarray:
    """Nested HEALPix cells with nside = 2 ** order."""
    return hpgeom.angle_to_pixel(2**order, lon, lat, nest=True)


def healpix_centres(cells: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    lon, lat = hpgeom.pixel_to_angle(2**order, cells.ravel(), nest=True)
    return lat.reshape(cells.shape), (lon.reshape(cells.shape) + 180) % 360 - 180


def coarsen(cells: np.ndarray, orders_down: int) -> np.ndarray:
    """The nested HEALPix cells that contain `cells`."""
    return cells >> 2 * orders_down


def healpix_area_m2(order: int) -> float:
    return 4 * np.pi * RADIUS_M**2 / (12 * 4.0**order)


def healpix_area_text(order: int) -> str:
    area_m2 = healpix_area_m2(order)
    return f"{int(area_m2):,} m²" if area_m2 < 1e5 else f"{area_m2 / 1e6:.3g} km²"


def is_walkable(order: int, minutes: int) -> bool:
    """Whether a walker crosses a cell's diagonal within one time step."""
    return bool(np.sqrt(2 * healpix_area_m2(order)) <= WALKING_M_PER_MINUTE * minutes)


def grid_cells(lat: np.ndarray, lon: np.ndarray, size_m: float) -> np.ndarray:
    """Cells of about `size_m` squared, at any latitude."""
    side = np.degrees(size_m / RADIUS_M)
    row = np.floor(lat / side)
    column = np.floor(lon * np.cos(np.radians((row + 0.5) * side)) / side)
    return (row.astype(np.int64) + ORIGIN << 32) + column.astype(np.int64) + ORIGIN


def grid_centres(cells: np.ndarray, size_m: float) -> tuple[np.ndarray, np.ndarray]:
    side = np.degrees(size_m / RADIUS_M)
    row, column = (part - ORIGIN + 0.5 for part in np.divmod(cells, 2**32))
    lat, lon = row * side, column * side / np.cos(np.radians(row * side))
    return lat.clip(-90, 90), lon.clip(-180, 180)  # a pole or the date line cuts a cell short
