"""All 19 regressions, for both tasks, at the size of Cuttone et al.: 454 people, 3 to 12 months."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from harness import BIN, SCRATCH, run

from mobpred.synthetic.cohort import invented_people

people = [
    next(invented_people(1, int(days), seed, 15))
    for seed, days in enumerate(np.linspace(95, 365, 454), 9000)
]
for name, tables in zip(["fixes", "events"], zip(*people, strict=True), strict=True):
    named = [
        table.set_column(0, "user", pa.repeat(str(n), len(table))) for n, table in enumerate(tables)
    ]
    pq.write_table(pa.concat_tables(named), SCRATCH / f"{name}.parquet")
cost, _ = run(
    *(BIN / "mobpred", "run", SCRATCH / "fixes.parquet", "--events", SCRATCH / "events.parquet"),
    *("--out", SCRATCH / "out", "--cores", 2, "--set", "analyses=regression", "synthetic=true"),
)
places = pd.read_csv(SCRATCH / "out/tables/places.csv")
print(
    f"{len(places)} people, {places['stops'].mean():.0f} stops and {places['places'].mean():.0f} places "
    f"each (at most {places['stops'].max()} and {places['places'].max()}): {cost.seconds:.0f} s on two cores"
)
