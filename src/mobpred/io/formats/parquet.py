"""Parquet and GeoParquet."""

import json
from collections.abc import Iterator, Mapping
from functools import partial

import pyarrow as pa

from mobpred.core.settings import ReadSettings
from mobpred.io.protocol import InputFile, by_suffix
from mobpred.io.tables.roles import table_reader
from mobpred.io.tables.tabular import Block, Tabular
from mobpred.io.values.positions import parse_points
from mobpred.io.values.projections import in_degrees

SUFFIXES = (".parquet", ".geoparquet", ".pq")
WITHOUT_VIEWS = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}
PARQUET_BATCH_ROWS = 1 << 18
recognise = by_suffix(SUFFIXES, bytes_per_fix=12, names_people=True)


def open_table(source: InputFile, settings: ReadSettings) -> Tabular:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(source.path, pre_buffer=False, buffer_size=1 << 20)
    stored = file.schema_arrow.names
    geo = json.loads((file.schema_arrow.metadata or {}).get(b"geo", "{}"))
    primary = geo.get("primary_column")
    crs = geo.get("columns", {}).get(primary, {}).get("crs")

    def parse(batch: pa.RecordBatch, at: int) -> pa.Array:
        values = getattr(batch[stored[at]], "storage", batch[stored[at]])
        values = values.cast(WITHOUT_VIEWS.get(values.type, values.type))
        return in_degrees(*parse_points(values), crs) if stored[at] == primary else values

    def blocks(wanted: Mapping[int, str]) -> Iterator[Block]:
        for batch in file.iter_batches(PARQUET_BATCH_ROWS, columns=[stored[at] for at in wanted]):
            yield partial(lambda rows: pa.table({str(at): parse(rows, at) for at in wanted}), batch)

    names = ["geometry" if name == primary else name for name in stored]
    return Tabular("GeoParquet" if geo else "Parquet", names, blocks)


read = table_reader(open_table)
