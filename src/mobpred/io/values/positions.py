"""Latitudes and longitudes, from numbers, text or geometry."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import NotATraceError
from mobpred.io.values.arrays import NUMERAL, Column, as_numpy, is_binary, is_text, only_matching

METRES_PER_DEGREE = 111_195
NOT_POINTS = (
    "its geometry has shapes other than points, such as trips or lines, which have no time for each "
    "point. Export the fixes or the stays instead, one point a row. For a track in KML, convert "
    "the file to GPX, for example with GPSBabel."
)


def parse_degrees(column: Column) -> np.ndarray:
    """Decimal degrees, NaN where no number is given, and infinity for digits that make no number."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    with suppress(pa.ArrowInvalid):
        return as_numpy(column.cast(pa.float64()))
    text = pc.utf8_trim_whitespace(column)
    with suppress(pa.ArrowInvalid):
        return as_numpy(pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64()))
    text = pc.replace_substring(text, ",", ".")
    with suppress(pa.ArrowInvalid):
        return as_numpy(text.cast(pa.float64()))
    text = pc.utf8_upper(pc.utf8_normalize(text, "NFKC"))
    for pattern, plain in [
        (r"\s*(°|DEG(REES)?)\s*|^'", ""),
        (r"^[−–]", "-"),
        (r"^([\d.]+)\s*[SW-]$|^[SW]\s*([\d.]+)$|^\(([\d.]+)\)$", r"-\1\2\3"),
        (r"^([\d.]+)\s*[NE]$|^[NE]\s*([\d.]+)$", r"\1\2"),
    ]:
        text = pc.replace_substring_regex(text, pattern, plain)
    degrees = as_numpy(only_matching(text, NUMERAL).cast(pa.float64()))
    has_digits = as_numpy(pc.match_substring_regex(text, r"\d").fill_null(False))
    return np.where(np.isnan(degrees) & has_digits, np.inf, degrees)


def from_e7(values: list[float | None]) -> np.ndarray:
    """Google's degrees times 10^7. Some exports write negative ones as unsigned 32-bit numbers."""
    e7 = np.array(values, float)
    return np.where(e7 >= 2**31, e7 - 2**32, e7) / 1e7


def in_hemisphere(degrees: np.ndarray, sides: Column) -> np.ndarray:
    """With the sign that a column of N and S, or of E and W, gives them."""
    is_negative = pc.match_substring_regex(sides.cast(pa.string()), r"(?i)^\s*[SW]")
    return np.where(as_numpy(is_negative.fill_null(False)), -np.abs(degrees), degrees)


def signed_longitudes(lon: np.ndarray) -> np.ndarray:
    """Longitudes that run from 0 to 360, as -180 to 180. A stray value above 180 stays as it is."""
    is_west = (lon > 180) & (lon <= 360)
    west, east = np.unique(lon[is_west]), lon[(lon > 0) & (lon <= 180)]
    if not len(west) or ((lon < 0) & (lon >= -180)).any():
        return lon
    gap = min(west[0] - east.max(initial=0), east.min(initial=360) + 360 - west[-1])
    is_convention = len(west) > 2 or is_west.sum() > len(east) or (gap < 10 and west[0] < 360)
    return np.where(is_west, lon - 360, lon) if is_convention else lon


def apart_m(lat: np.ndarray, lon: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Roughly how far the rows `one` are from the rows `other`."""
    east = ((lon[one] - lon[other] + 180) % 360 - 180) * np.cos(np.radians(lat[one]))
    return np.hypot(lat[one] - lat[other], east) * METRES_PER_DEGREE


def parse_points(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Latitudes and longitudes from WKT, WKB or GeoArrow points."""
    if column.null_count == len(column):
        return np.full(len(column), np.nan), np.full(len(column), np.nan)
    if is_text(column):
        is_other = pc.match_substring_regex(column, "(?i)MULTIPOINT|LINESTRING|POLYGON")
        require_mostly_points(as_numpy(is_other.fill_null(False)))
        column = pc.extract_regex(
            pc.replace_substring(column, "\N{NO-BREAK SPACE}", " "),
            rf"(?i)\bPOINT\s*Z?M?\s*\(\s*(?P<x>{NUMERAL})\s+(?P<y>{NUMERAL})",
        )
    if pa.types.is_struct(column.type):
        lat, lon = (parse_degrees(pc.struct_field(column, axis)) for axis in "yx")
        return lat, lon
    if not is_binary(column):
        raise NotATraceError(NOT_POINTS)
    import shapely

    return shape_positions(shapely.from_wkb(as_numpy(column), on_invalid="ignore"))


def shape_positions(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of Shapely's points. GIS programs may store each as a multipoint of one."""
    import shapely

    is_other = shapely.get_num_coordinates(shapes) > 1
    require_mostly_points(is_other)
    lon, lat = np.where(is_other, np.nan, shapely.bounds(shapes)[:, :2].T)
    return lat, lon


def require_mostly_points(is_other_shape: np.ndarray) -> None:
    """A line that is drawn through the points is only a row with no position."""
    if 2 * is_other_shape.sum() > len(is_other_shape):
        raise NotATraceError(NOT_POINTS)
