"""Timing in processes of their own, for mobpred and for its peers in their separate environment."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mobpred.datasets import DATASETS
from mobpred.datasets.download import kept_at
from mobpred.synthetic.cohort import invented_people

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
OURS, PEERS = sys.executable, os.environ.get("MOBPRED_PEERS", str(ROOT / ".peers/bin/python"))
RELEASED = {"PYTHONPATH": str(ROOT / ".released")}  # the environment in which it is the release
ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
SMITH_PEOPLE = list(DATASETS["geolife"].paper_people)
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
# A child's peak counts its parent's memory at the fork, so a small process stands between.
MEASURE_CHILD = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_maxrss)
sys.exit(status > 0)
"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process


def run(*command: object, env: dict[str, str] | None = None) -> tuple[Cost, str]:
    """A command's wall time and memory, and its output."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    done = subprocess.run(
        [OURS, "-S", "-c", MEASURE_CHILD, *words],
        cwd=ROOT,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{shlex.join(words)}\n{done.stderr[-3000:]}")
    *lines, peak_kb = done.stdout.splitlines()
    return Cost(seconds, int(peak_kb) / 1000), "\n".join(lines)


def timed(
    python: str, setup: str, statement: str, repeats: int = 3, env: dict[str, str] | None = None
) -> Cost:
    """The statement's best time. `setup` is not timed."""
    times = f"timeit.repeat({statement!r}, number=1, repeat={repeats}, globals=globals())"
    code = f"import timeit\n{setup}\nprint(min({times}))"
    cost, output = run(python, "-c", code, env=env)
    return Cost(float(output.split()[-1]), cost.peak_mb)


def compare(work: str, ours: Cost, peer_name: str, peer: Cost) -> None:
    ratio = peer.seconds / ours.seconds
    print(
        f"{work}: {ours.seconds:.4g} s, {ours.peak_mb:.0f} MB | "
        f"{peer_name} {peer.seconds:.4g} s | {ratio:.1f}x"
    )


def geolife() -> Path:
    if not (kept_at("geolife")).is_dir():
        sys.exit(f"This benchmark needs Geolife, unpacked in {kept_at('geolife').parent}.")
    return next(kept_at("geolife").glob("**/Data"))


def check_ins(people: int, rows: int, places: int) -> Path:
    """Random visits to venues that everyone shares, in one Parquet table."""
    rng, path = np.random.default_rng(0), SCRATCH / f"{people}x{rows}at{places}.parquet"
    venue = rng.permutation(np.resize(np.arange(places), people * rows))
    seconds = 1.7e9 + rng.uniform(2000, 20_000, (people, rows)).cumsum(axis=1).round().ravel()
    lat, lon = rng.normal(50, 0.1, (2, places))[:, venue]
    columns = {"time": seconds, "venue_id": venue, "lat": lat, "lon": lon}
    pq.write_table(pa.table({"user": np.repeat(range(people), rows), **columns}), path)
    return path


def cohort_file(people: int, days: int, minutes: int = 15, seed: int = 4242) -> Path:
    """Invented people in one Parquet table."""
    path = SCRATCH / f"{people}x{days}x{minutes}.parquet"
    schema = pa.schema(
        {
            "user": pa.string(),
            "time": pa.timestamp("us", "UTC"),
            "lat": pa.float64(),
            "lon": pa.float64(),
        }
    )
    if not path.exists():
        with pq.ParquetWriter(path, schema, use_dictionary=["user"]) as writer:
            waiting = []
            for number, (fixes, _) in enumerate(invented_people(people, days, seed, minutes), 1):
                waiting.append(fixes.select(schema.names).cast(schema))
                if number == people or len(waiting) * days >= 5000:
                    writer.write_table(pa.concat_tables(waiting))
                    waiting = []
    return path
