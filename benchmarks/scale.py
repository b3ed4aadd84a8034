"""The bounds grid and the baselines on two cores: `scale.py PEOPLE DAYS`, or 10,000 people for 14 days."""

import sys

import pyarrow.compute as pc
import pyarrow.parquet as pq
from harness import BIN, RELEASED, SCRATCH, cohort_file, compare, run

MOST_FOR_THE_RELEASE = 10_000  # people
DISTINCT = 500  # people, who are copied under new ids, as inventing them all would take longest

people, days = map(int, sys.argv[1:] or (10_000, 14))
some, data, out = (
    pq.read_table(cohort_file(DISTINCT, days)),
    SCRATCH / "all.parquet",
    SCRATCH / "out",
)
with pq.ParquetWriter(data, some.schema, use_dictionary=["user"]) as writer:
    for copy in range(people // DISTINCT):
        ids = pc.binary_join_element_wise(some["user"], str(copy), "-")
        writer.write_table(some.set_column(0, "user", ids))
command = [BIN / "mobpred", "run", data, "--cores", 2]
command += ["--set", "analyses=bounds,baselines", "synthetic=true"]
planning, _ = run(*command, "--out", out, "--", "--dry-run")
cost, _ = run(*command, "--out", out)
print(
    f"{people:,} people for {days} days: {cost.seconds:.0f} s, {cost.peak_mb:.0f} MB, "
    f"planning {planning.seconds:.1f} s, report {(out / 'report.html').stat().st_size / 1e6:.1f} MB"
)
if people <= MOST_FOR_THE_RELEASE:
    released, _ = run(*command, "--out", SCRATCH / "released", env=RELEASED)
    compare("  The same", cost, "the release", released)
