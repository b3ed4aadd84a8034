"""Parquet and GeoParquet."""

import json
from collections.abc import Iterator, Mapping
from functools import partial

import pyarrow as pa

from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.protocol import InputFile, by_suffix, file_by_file
from mobpred.io.tables.roles import read_table
from mobpred.io.tables.tabular import Block, Tabular

SUFFIXES = (".parquet", ".geoparquet", ".pq")
PARQUET_BATCH_ROWS = 1 << 18
recognise = by_suffix(SUFFIXES, bytes_per_fix=12, names_people=True)


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    return read_table(_open(file.path), file, settings, notes)


def _open(path: str) -> Tabular:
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


def _require_degrees(crs: dict | str) -> None:
    described = crs if isinstance(crs, dict) else {"name": crs}
    if described.get("type") != "GeographicCRS" and crs not in ("OGC:CRS84", "EPSG:4326"):
        raise MobpredError(
            f"its points are in {described.get('name')}, not in degrees. Convert them to EPSG:4326."
        )
