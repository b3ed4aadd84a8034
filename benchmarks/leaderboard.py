"""The target `leaderboard`, beside that of the last release, which has no HuMob cities."""

from harness import BIN, RELEASED, ROOT, SCRATCH, compare, run

ours, released = (
    run(
        BIN / "snakemake",
        *("--snakefile", home / "Snakefile", "--directory", SCRATCH / name, "--cores", 2),
        "leaderboard",
        env=env,
    )[0]
    for name, home, env in [
        ("ours", ROOT, None),
        ("released", ROOT / ".released/mobpred/bundle", RELEASED),
    ]
)
compare("leaderboard", ours, "the release", released)
