from mobpred.settings import ReadSettings


rule download_dataset:
    output:
        touch(plan.folder.downloaded),
    log:
        LOGS / "download_dataset.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        dataset=plan.settings.dataset,
    script:
        "../../scripts/download_dataset.py"


rule simulate_cohort:
    output:
        fixes=plan.folder.demo_fixes,
        events=plan.folder.demo_events,
    log:
        LOGS / "simulate_cohort.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        people=plan.settings.demo_people,
        days=plan.settings.demo_days,
        seed=plan.settings.seed,
        source=source("simulate_cohort"),
    script:
        "../../scripts/simulate_cohort.py"


rule read_batch:
    input:
        plan.awaited,
    output:
        plan.folder.store("{batch}"),
    log:
        LOGS / "read_batch.{batch}.log",
    conda:
        ENVIRONMENT
    threads: 2 if len(plan.batches) == 1 else 1
    resources:
        mem_mb=lambda _, attempt: 2000 * attempt,
        runtime=lambda wildcards, attempt: plan.reading_minutes(wildcards.batch) * attempt,
    params:
        # Sizes and times stand for the files: as inputs, 100,000 of them would slow the planning.
        files=lambda wildcards: plan.stamped(wildcards.batch),
        may_skip=lambda wildcards: plan.may_skip(wildcards.batch),
        shards=plan.shards,
        settings=settings(*ReadSettings.model_fields),
        source=source("read_batch"),
    script:
        "../../scripts/read_batch.py"


rule gather_notes:
    input:
        stores=plan.stores(),
    output:
        table("notes"),
    log:
        LOGS / "gather_notes.log",
    priority: 1  # it also refuses an input with no fixes, which is best known early
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings("users"),
        source=source("gather_notes"),
    script:
        "../../scripts/gather_notes.py"


rule checksum_input:
    input:
        plan.awaited,
    output:
        table("inputs"),
    log:
        LOGS / "checksum_input.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        files=lambda _: [file for batch in plan.batches for file in plan.stamped(batch)],
        source=source("checksum_input"),
    script:
        "../../scripts/checksum_input.py"
