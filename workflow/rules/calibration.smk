from mobpred.evaluation.calibration import LENGTHS


rule calibrate_length:
    output:
        plan.calibration_part("{length}"),
    log:
        LOGS / "calibrate_length.{length}.log",
    conda:
        ENVIRONMENT
    threads: cores_for(1)
    resources:
        mem_mb=lambda _, attempt: 1000 * attempt,
        runtime=lambda wildcards, attempt: (5 + int(wildcards.length) // 1000) * attempt,
    params:
        job=lambda wildcards, output: jobs.Calibrating(int(wildcards.length), Path(output[0])),
    message:
        "Calibrating at length {wildcards.length}"
    script:
        "../../scripts/run_job.py"


rule build_calibration:
    input:
        [plan.calibration_part(length) for length in LENGTHS],
    output:
        build_of("calibration"),
    log:
        LOGS / "build_calibration.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=lambda _, input: jobs.BenchmarkBuilding(
            "calibration", list(map(Path, input)), plan.build("calibration")
        ),
        captions=captions,
    message:
        "Drawing the calibration"
    script:
        "../../scripts/run_job.py"


use rule publish as publish_calibration with:
    input:
        rules.deliver_calibration.output,
    log:
        LOGS / "publish_calibration.log",
    params:
        job=lambda _: jobs.Publishing(
            RESULTS, "calibration", {"name": "calibration", "synthetic": True}
        ),
