"""The same study through the library, the command and Snakemake, on one core and on two."""

from harness import BIN, ONE_CORE, OURS, SCRATCH, cohort_file, run

LIBRARY = "import mobpred; s = mobpred.analyse({!r}, min_days=7); s.report()"

print(f"mobpred --help: {min(run(BIN / 'mobpred', '--help')[0].seconds for _ in range(5)):.2f} s")
for people, days in [(3, 30), (50, 365)]:
    data, out = cohort_file(people, days), SCRATCH / str(people)
    costs = {
        "inspect": run(BIN / "mobpred", "inspect", data),
        "library, 1 core": run(OURS, "-c", LIBRARY.format(str(data)), env=ONE_CORE),
        "command, 1 core": run(
            BIN / "mobpred", "run", data, "--out", out / "1", "--cores", 1, "--set", "min_days=7"
        ),
        "Snakemake, 2 cores": run(
            BIN / "snakemake",
            "--cores",
            2,
            "--config",
            f"data={data}",
            f"results={out / '2'}",
            "min_days=7",
        ),
    }
    seconds = {name: cost.seconds for name, (cost, _) in costs.items()}
    print(
        f"{people} people for {days} days:", ", ".join(f"{n} {s:.1f} s" for n, s in seconds.items())
    )
    print(
        f"  workflow over library {seconds['command, 1 core'] / seconds['library, 1 core']:.2f}x, "
        f"two cores over one {seconds['command, 1 core'] / seconds['Snakemake, 2 cores']:.2f}x"
    )
