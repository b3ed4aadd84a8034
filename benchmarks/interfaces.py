"""The same study through the library, the command and Snakemake, each free to use two cores."""

from harness import BIN, ONE_CORE, OURS, SCRATCH, cohort_file, run

LIBRARY = "import mobpred; s = mobpred.analyse({!r}, min_days=7); s.report()"

print(f"mobpred --help: {min(run(BIN / 'mobpred', '--help')[0].seconds for _ in range(5)):.2f} s")
for people, days, repeats in [(1, 98, 3), (20, 365, 1)]:
    data, timings = cohort_file(people, days), []
    for repeat in range(repeats):
        out = SCRATCH / f"{people}-{repeat}"
        command = BIN / "mobpred", "run", data, "--set", "min_days=7", "--out"
        config = "--config", f"data={data}", f"results={out / 'snakemake'}", "min_days=7"
        costs = {
            "library": run(OURS, "-c", LIBRARY.format(str(data))),
            "command": run(*command, out / "two", "--cores", 2),
            "Snakemake": run(BIN / "snakemake", "--cores", 2, *config),
            "command on one core": run(*command, out / "one", "--cores", 1, env=ONE_CORE),
        }
        timings.append({name: cost.seconds for name, (cost, _) in costs.items()})
    best = {name: min(timing[name] for timing in timings) for name in timings[0]}
    shown = (
        f"{name} {seconds:.1f} s ({seconds / best['library']:.2f}x)"
        for name, seconds in best.items()
    )
    print(f"{people} people for {days} days:", ", ".join(shown))
