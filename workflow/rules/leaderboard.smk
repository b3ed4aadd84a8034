rule download_split:
    output:
        touch(plan.work.path / "downloads" / "{split}"),
    log:
        LOGS / "download_split.{split}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=lambda wildcards: jobs.SplitDownload(wildcards.split),
    message:
        "Downloading {wildcards.split}"
    script:
        "../../scripts/run_job.py"


rule score_split:
    input:
        ancient(rules.download_split.output),
    output:
        plan.leaderboard_part("{split}", "{known}"),
    log:
        LOGS / "score_split.{split}.{known}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda _, attempt: 2500 * attempt,
        runtime=lambda _, attempt: 30 * attempt,
    params:
        job=lambda wildcards, output: jobs.SplitScoring(
            wildcards.split, wildcards.known, Path(output[0])
        ),
    message:
        "Scoring {wildcards.split}, knowing the {wildcards.known}"
    script:
        "../../scripts/run_job.py"


use rule build_calibration as build_leaderboard with:
    input:
        plan.leaderboard_parts(),
    output:
        build_of("leaderboard"),
    log:
        LOGS / "build_leaderboard.log",
    params:
        job=lambda _, input: jobs.BenchmarkBuilding(
            "leaderboard", list(map(Path, input)), plan.build("leaderboard")
        ),
        captions=captions,
    message:
        "Drawing the leaderboard"


use rule publish as publish_leaderboard with:
    input:
        rules.deliver_leaderboard.output,
    log:
        LOGS / "publish_leaderboard.log",
    params:
        job=lambda _: jobs.Publishing(RESULTS, "leaderboard", {"name": "leaderboard"}),
