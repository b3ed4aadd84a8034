"""Latitudes and longitudes, from numbers, text or geometry."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.io.values.arrays import NUMERAL, Column, as_numpy, is_text, only_matching


def parse_degrees(column: Column) -> np.ndarray:
    """Decimal degrees, and NaN for what is not a number."""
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
    return as_numpy(only_matching(text, NUMERAL).cast(pa.float64()))


def parse_points(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Latitudes and longitudes from WKT, WKB or GeoArrow points."""
    if is_text(column):
        column = pc.extract_regex(
            column, rf"(?i)POINT\s*Z?M?\s*\(\s*(?P<x>{NUMERAL})\s+(?P<y>{NUMERAL})"
        )
    if pa.types.is_struct(column.type):
        return parse_degrees(pc.struct_field(column, "y")), parse_degrees(
            pc.struct_field(column, "x")
        )
    if not (pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)):
        raise MobpredError("the geometry column does not hold points.")
    import shapely

    points = shapely.from_wkb(as_numpy(column), on_invalid="ignore")
    if (shapely.get_type_id(points) > shapely.GeometryType.POINT).any():
        raise MobpredError("the geometry column has shapes other than points.")
    lon, lat = shapely.bounds(points)[:, :2].T
    return lat, lon
