"""YJMob100K's layout, which has day numbers, half-hour slots and cells, but no dates or degrees."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pyarrow as pa

from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.core.units import DAY_US, MINUTE_US
from mobpred.io.tables.tabular import Block, Tabular
from mobpred.io.values.arrays import as_numpy
from mobpred.io.values.numbers import parse_numbers
from mobpred.io.values.positions import METRES_PER_DEGREE
from mobpred.io.values.times import MISSING, as_time

NAMES = ["uid", "d", "t", "x", "y"]
CELL_DEGREES, CELLS, SLOT_US = 500 / METRES_PER_DEGREE, 200, 30 * MINUTE_US
DAY_0_US = np.datetime64("2023-05-07", "us").astype(np.int64)  # far from any change of clocks
INVENTED = (
    "YJMob100K's positions and dates are invented: its grid of 500 m cells lies at the equator, and "
    "its day 0 is Sunday 7 May 2023"
)


def as_fixes(table: Tabular, settings: ReadSettings, notes: Notes) -> Tabular:
    """Each cell's centre is that of one of our 500 m cells. The masked cell 999 is no position."""
    notes.assume(INVENTED)

    def convert(block: Block) -> pa.Table:
        rows = block()
        day, slot, x, y = (as_numpy(parse_numbers(rows[str(at)])) for at in range(1, 5))
        time = as_time(DAY_0_US + day * DAY_US + slot * SLOT_US)
        lat = np.where((x <= CELLS) & (y <= CELLS), (y + 0.5) * CELL_DEGREES, np.nan)
        lon = (x + 0.5) * CELL_DEGREES / np.cos(np.radians(lat))
        clock = pa.timestamp("us", None if settings.timezone else "UTC")
        columns = [rows["0"], pa.array(time, clock, time == MISSING), lat, lon]
        return pa.table(columns, list("0123"), metadata=rows.schema.metadata)

    def blocks(_: Mapping[int, str]) -> Iterator[Block]:
        return (partial(convert, block) for block in table.blocks(dict(enumerate(NAMES))))

    return Tabular(f"YJMob100K, {table.format}", ["uid", "time", "lat", "lon"], blocks)
