"""The one interface to CSV, Parquet and DataFrames: named columns, read in blocks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import pyarrow as pa

Block = Callable[[], pa.Table]  # whose columns are named by position


@dataclass
class Tabular:
    """A table's column names, and for some columns, a function per block that reads them."""

    format: str
    names: list[str]
    blocks: Callable[[Mapping[int, str]], Iterable[Block]]
