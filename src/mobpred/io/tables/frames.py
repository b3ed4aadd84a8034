"""DataFrames as tables."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa

from mobpred.io.tables.tabular import Block, Tabular
from mobpred.io.values.arrays import Column


def open_frame(frame: pd.DataFrame) -> Tabular:
    """Also scikit-mobility's and trackintel's frames."""
    if hasattr(frame, "to_crs"):  # GeoPandas
        points = frame.geometry if frame.crs is None else frame.geometry.to_crs(4326)
        frame = pd.DataFrame(frame).drop(columns=points.name).assign(lat=points.y, lon=points.x)
    frame = pd.DataFrame(frame)
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("t")
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()

    def column(values: pd.Series) -> Column:
        if values.dtype == float:
            return pa.array(values.to_numpy())  # with no copy, and no search for NaN
        if values.dtype.kind == "M" and hasattr(values.array, "asi8") and not values.hasnans:
            kind = pa.timestamp(values.dt.unit, values.dt.tz and "UTC")
            return pa.array(values.array.asi8).view(kind)
        return pa.array(values.astype("str") if values.dtype == object else values)

    def blocks(wanted: Mapping[int, str]) -> list[Block]:
        return [lambda: pa.table({str(at): column(frame.iloc[:, at]) for at in wanted})]

    return Tabular("DataFrame", [str(name) for name in frame.columns], blocks)
