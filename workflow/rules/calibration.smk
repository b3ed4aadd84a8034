rule calibrate_suite:
    output:
        WORK / "calibration" / "{suite}.{length}.csv",
    log:
        LOGS / "calibrate_suite.{suite}.{length}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda _, attempt: 1000 * attempt,
        runtime=lambda wildcards, attempt: (5 + int(wildcards.length) // 1000) * attempt,
    params:
        source=source("calibrate_suite"),
    script:
        "../../scripts/calibrate_suite.py"


rule merge_calibration:
    input:
        expand(
            rules.calibrate_suite.output,
            suite=["standard", "flatter", "steeper"],
            length=[200, 500, 2000, 10_000],
        ),
    output:
        table("calibration"),
    log:
        LOGS / "merge_calibration.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/merge_shards.py"


use rule publish as publish_calibration with:
    input:
        figures=figure_files("calibration"),
        tables=[table("calibration")],
    log:
        LOGS / "publish_calibration.log",
    params:
        settings={"name": "calibration", "synthetic": True},
        is_calibration=True,
