"""The bounds grid and the baselines on two cores, for 10,000 invented people or as many as are given."""

import sys

from harness import BIN, SCRATCH, cohort_file, run

for people, days in [(int(count), 14) for count in sys.argv[1:] or [10_000]]:
    out = SCRATCH / f"{people}x{days}"
    command = [
        BIN / "mobpred",
        "run",
        cohort_file(people, days),
        "--out",
        out,
        "--cores",
        2,
        "--set",
    ]
    command += ["analyses=bounds,baselines", "min_days=7", "synthetic=true"]
    planning, _ = run(*command, "--", "--dry-run")
    cost, _ = run(*command)
    print(
        f"{people:,} people for {days} days: {cost.seconds:.0f} s, {cost.peak_mb:.0f} MB, "
        f"planning {planning.seconds:.1f} s, report {(out / 'report.html').stat().st_size / 1e6:.1f} MB"
    )
