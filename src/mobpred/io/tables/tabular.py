"""The one interface to CSV, Parquet and DataFrames: named columns, read in blocks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import pyarrow as pa

Block = Callable[[], pa.Table]  # whose columns are named by position
OVERLONG_ROWS = b"overlong_rows"  # in a block's metadata: how many had a field too many
SAMPLE_ROWS = 20_000


@dataclass
class Tabular:
    """A table's column names, and for some columns, a function per block that reads them."""

    format: str
    names: list[str]
    blocks: Callable[[Mapping[int, str]], Iterable[Block]]

    def sample(self, positions: Iterable[int]) -> list[pa.ChunkedArray]:
        """The first rows of some columns."""
        wanted = list(positions)
        for block in self.blocks(dict.fromkeys(wanted, "sample")):
            rows = block().slice(0, SAMPLE_ROWS)
            return [rows[str(at)] for at in wanted]
        return [pa.chunked_array([], pa.string()) for _ in wanted]
