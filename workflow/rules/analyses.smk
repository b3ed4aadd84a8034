# With a training split, the models are fitted once, on everyone, before any shard is scored.
rule fit_cohort:
    input:
        plan.awaited,
        plan.stores(),
    output:
        plan.work.path / "fitted" / "{analysis}.{fingerprint}.pickle",
    log:
        LOGS / "fit_cohort.{analysis}.{fingerprint}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=grown(lambda _: plan.fitting_needs(), "mem_mb"),
        runtime=grown(lambda _: plan.fitting_needs(), "runtime"),
    params:
        job=lambda wildcards: plan.fitting(wildcards.analysis),
    message:
        "Fitting the models on the training rows"
    script:
        "../../scripts/run_job.py"


# A job takes one shard of the people through all the analyses. One job for each combination of
# person, cell size and time step would spend a second starting up for a millisecond of work.
rule analyse_shard:
    input:
        plan.awaited,
        plan.stores(),
        lambda wildcards: list(plan.fitted(wildcards.target).values()),
    output:
        plan.work.path / "shards" / "{target}.{shard}.{fingerprint}",
    log:
        LOGS / "analyse_shard.{target}.{shard}.{fingerprint}.log",
    conda:
        ENVIRONMENT
    threads: cores_for(len(plan.shards))
    resources:
        mem_mb=grown(shard_needs, "mem_mb"),
        runtime=grown(shard_needs, "runtime"),
    params:
        job=lambda wildcards: plan.shard(wildcards.target, int(wildcards.shard)),
    message:
        "Analysing shard {wildcards.shard}"
    script:
        "../../scripts/run_job.py"


rule bound_combination:
    input:
        plan.awaited,
        plan.stores(),
        lambda _: plan.if_outdated("combinations"),
    output:
        RESULTS / "combinations" / "{user}" / "{sampling}-order{order}-{minutes}min.csv",
    log:
        LOGS / "bound_combination.{user}.{sampling}.{order}.{minutes}.log",
    wildcard_constraints:
        user="[^/]+",
    conda:
        ENVIRONMENT
    params:
        job=lambda wildcards: plan.combination(**dict(wildcards.items())),
    message:
        "Bounding one combination"
    script:
        "../../scripts/run_job.py"
