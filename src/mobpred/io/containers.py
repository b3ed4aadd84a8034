"""CSV, Parquet and DataFrames, behind one interface: named columns, read in blocks."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd
import pyarrow as pa

from mobpred.errors import MobpredError
from mobpred.io.delimited import read_blocks
from mobpred.io.layout import find_layout
from mobpred.io.values import (
    Column,
)
from mobpred.settings import ReadSettings

PARQUET_BATCH_ROWS = 1 << 18
Block = Callable[[], pa.Table]  # whose columns are named by position


@dataclass
class Tabular:
    """A table's column names, and for some columns, a function per block that reads them."""

    format: str
    names: list[str]
    blocks: Callable[[Mapping[int, str]], Iterable[Block]]


def open_delimited(path: str, settings: ReadSettings) -> Tabular:
    layout = find_layout(path, settings)
    return Tabular(
        f"text separated by {layout.separator!r}",
        layout.names,
        lambda wanted: read_blocks(path, layout, wanted),
    )


def open_parquet(path: str) -> Tabular:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
    stored = file.schema_arrow.names
    geo = json.loads((file.schema_arrow.metadata or {}).get(b"geo", "{}"))
    primary = geo.get("primary_column")
    if crs := geo.get("columns", {}).get(primary, {}).get("crs"):
        _require_degrees(crs)

    def blocks(wanted: Mapping[int, str]) -> Iterator[Block]:
        columns = [stored[at] for at in wanted]
        for batch in file.iter_batches(PARQUET_BATCH_ROWS, columns=columns):
            arrays = (getattr(batch[name], "storage", batch[name]) for name in columns)
            yield partial(pa.table, dict(zip(map(str, wanted), arrays, strict=True)))

    names = ["geometry" if name == primary else name for name in stored]
    return Tabular("GeoParquet" if geo else "Parquet", names, blocks)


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


def _require_degrees(crs: dict | str) -> None:
    described = crs if isinstance(crs, dict) else {"name": crs}
    if described.get("type") != "GeographicCRS" and crs not in ("OGC:CRS84", "EPSG:4326"):
        raise MobpredError(
            f"its points are in {described.get('name')}, not in degrees. Convert them to EPSG:4326."
        )
