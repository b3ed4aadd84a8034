rule download_dataset:
    output:
        touch(plan.downloaded),
    log:
        LOGS / "download_dataset.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=lambda _: jobs.Download(plan.settings.dataset),
    message:
        "Downloading the data"
    script:
        "../../scripts/run_job.py"


rule simulate_cohort:
    output:
        directory(plan.demo),
    log:
        LOGS / "simulate_cohort.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=lambda _: jobs.Simulation(
            plan.settings.demo_people, plan.settings.demo_days, plan.settings.seed, plan.demo
        ),
    message:
        "Inventing people"
    script:
        "../../scripts/run_job.py"


# The files are in the fingerprint, and are not inputs: 100,000 of those would slow the planning.
rule read_batch:
    input:
        plan.awaited,
    output:
        plan.work.path / "stores" / "{batch}.{fingerprint}.zip",
    log:
        LOGS / "read_batch.{batch}.{fingerprint}.log",
    conda:
        ENVIRONMENT
    threads: cores_for(len(plan.batches))
    resources:
        mem_mb=grown(reading_needs, "mem_mb"),
        runtime=grown(reading_needs, "runtime"),
    params:
        job=lambda wildcards: plan.reading(wildcards.batch),
    message:
        "Reading {wildcards.batch}"
    script:
        "../../scripts/run_job.py"
