"""Points in any declared coordinate reference system, as WGS 84 degrees."""

from typing import Any

import numpy as np
import pyarrow as pa

from mobpred.core.errors import MobpredError
from mobpred.io.extras import optional

WGS_84 = ("EPSG:4326", "EPSG:4979", "OGC:CRS84")


def in_degrees(north: np.ndarray, east: np.ndarray, crs: Any) -> pa.StructArray:
    """GeoArrow points. `crs` is anything that pyproj takes, or None for degrees."""
    if isinstance(crs, dict) and "id" in crs:  # PROJJSON
        code = "{authority}:{code}".format(**crs["id"])
        crs = code if code in WGS_84 else crs
    if crs is not None and str(crs) not in WGS_84:
        east, north = _transformed(east, north, crs)
    return pa.StructArray.from_arrays([east, north], ["x", "y"])


def _transformed(east: np.ndarray, north: np.ndarray, crs: Any) -> tuple[np.ndarray, np.ndarray]:
    pyproj = optional("pyproj")
    # The grids that PROJ would download tell their server where the points are.
    was_online = pyproj.network.is_network_enabled()
    pyproj.network.set_network_enabled(False)
    try:
        return pyproj.Transformer.from_crs(crs, WGS_84[0], always_xy=True).transform(east, north)
    except pyproj.exceptions.ProjError as error:
        raise MobpredError(
            f"its coordinate system cannot be converted to degrees. Save it in EPSG:4326. {error}"
        ) from None
    finally:
        pyproj.network.set_network_enabled(was_online)
