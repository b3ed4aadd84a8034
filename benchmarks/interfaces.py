"""The default study through the library, the command and Snakemake, beside the last release."""

from itertools import count
from pathlib import Path

from harness import BIN, OURS, RELEASED, SCRATCH, Cost, check_ins, cohort_file, compare, run

RUNS = count()
LIBRARY = """
import mobpred, time
start = time.perf_counter()
mobpred.analyse({!r}, cores={})
print(time.perf_counter() - start)
"""


def command(data: Path, env: dict[str, str] | None = None) -> Cost:
    out = SCRATCH / str(next(RUNS))
    return run(BIN / "mobpred", "run", data, "--out", out, "--cores", 2, env=env)[0]


def library_seconds(data: Path, cores: int) -> float:
    return float(run(OURS, "-c", LIBRARY.format(str(data), cores))[1])


print(f"mobpred --help: {min(run(BIN / 'mobpred', '--help')[0].seconds for _ in range(5)):.2f} s")
for name, data, repeats in [
    ("One person for 98 days", cohort_file(1, 98), 3),
    ("20 people for a year", cohort_file(20, 365), 1),
    ("2,000 people with 8 rows", check_ins(2000, 8, 5), 1),
]:
    turns = [(command(data), command(data, RELEASED)) for _ in range(repeats)]  # machines drift
    ours, released = map(min, zip(*turns, strict=True))
    compare(f"{name}, the command", ours, "the release", released)
    config = "--config", f"data={data}", f"results={SCRATCH / str(next(RUNS))}"
    print(f"  Snakemake: {run(BIN / 'snakemake', '--cores', 2, *config)[0].seconds:.1f} s")
    one, two = (library_seconds(data, cores) for cores in (1, 2))
    print(f"  analyse: {one:.1f} s on one core, {two:.1f} s on two | {one / two:.2f}x")
print(
    f"A taxi with 2,900 visits to 2,000 places: {command(check_ins(1, 2900, 2000)).seconds:.1f} s"
)
