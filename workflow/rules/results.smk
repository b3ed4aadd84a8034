from mobpred.pipeline.plan import HEATMAP_TOPICS


rule build_study:
    input:
        plan.build_inputs("study"),
    output:
        build_of("study"),
    log:
        LOGS / "build_study.log",
    localrule: not plan.is_one_job
    conda:
        ENVIRONMENT
    threads: cores_for(1)
    resources:
        mem_mb=grown(only_shard_needs("study"), "mem_mb"),
        runtime=grown(only_shard_needs("study"), "runtime"),
    params:
        job=lambda _: plan.building("study"),
        captions=captions,
    message:
        "Making the tables, the figures and the report"
    script:
        "../../scripts/run_job.py"


use rule build_study as build_heatmaps with:
    input:
        plan.build_inputs("heatmaps"),
    output:
        build_of("heatmaps"),
    log:
        LOGS / "build_heatmaps.log",
    params:
        job=lambda _: plan.building("heatmaps"),
        captions=captions,
    message:
        "Making the heatmaps"


# Only now are earlier results replaced, so a run that fails before this loses nothing.
for target, files in {
    "study": [
        RESULTS
        / "tables"
        / "study.json",  # Snakemake removes it first, so the folder is unfinished
        RESULTS / "report.html",
        *(RESULTS / "tables" / f"{name}.csv" for name in plan.tables),
    ],
    "heatmaps": figure_files(*HEATMAP_TOPICS),
    "calibration": [RESULTS / "tables" / "calibration.csv", *figure_files("calibration")],
    "leaderboard": [RESULTS / "tables" / "leaderboard.csv", *figure_files("leaderboard", "humob")],
}.items():

    rule:
        name:
            f"deliver_{target}"
        input:
            lambda _, target=target: plan.if_outdated(target),
            build=plan.build(target),
        output:
            files,
        log:
            LOGS / f"deliver_{target}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            folder=lambda _: plan.results,
            target=target,
            fingerprint=plan.fingerprints[target],
        message:
            "Writing the results folder"
        script:
            "../../scripts/deliver_results.py"


rule publish:
    input:
        rules.deliver_study.output,
    log:
        LOGS / "publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=lambda _: jobs.Publishing(RESULTS, "study", plan.settings.portable()),
    message:
        "Publishing"
    script:
        "../../scripts/run_job.py"
