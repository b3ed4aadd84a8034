"""DataFrames as tables."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa

from mobpred.io.tables.tabular import Block, Tabular
from mobpred.io.values.arrays import Column
from mobpred.io.values.positions import parse_points, shape_positions
from mobpred.io.values.projections import in_degrees


def open_frame(frame: pd.DataFrame) -> Tabular:
    """Also scikit-mobility's and trackintel's frames."""
    if hasattr(frame, "to_crs"):  # GeoPandas
        shapes = frame.geometry
        lat, lon = parse_points(in_degrees(*shape_positions(shapes.to_numpy()), shapes.crs))
        frame = pd.DataFrame(frame).drop(columns=shapes.name).assign(lat=lat, lon=lon)
    frame = pd.DataFrame(frame)
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("t")
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()

    def column(values: pd.Series) -> Column:
        if values.dtype == float:
            return pa.array(values.to_numpy())  # with no copy, and no search for NaN
        is_utc = str(getattr(values.dtype, "tz", "UTC")) == "UTC"
        is_plain = is_utc and hasattr(values.array, "asi8")
        if values.dtype.kind == "M" and is_plain and not values.hasnans:
            kind = pa.timestamp(values.dt.unit, values.dt.tz and "UTC")
            return pa.array(values.array.asi8).view(kind)
        is_objects = values.dtype.kind in "OUc" and values.dtype != "category"
        return pa.array(values.astype("str") if is_objects else values)

    def blocks(wanted: Mapping[int, str]) -> list[Block]:
        return [lambda: pa.table({str(at): column(frame.iloc[:, at]) for at in wanted})]

    return Tabular("DataFrame", [str(name) for name in frame.columns], blocks)
