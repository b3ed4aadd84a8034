from urllib.parse import unquote

from mobpred.io.files import shard_of

# A job takes one shard of the people through a whole analysis. One job for each combination of
# person, cell size and time step would spend a second starting up for a millisecond of work.
for analysis in ["people", *plan.settings.analyses]:

    rule:
        name:
            f"analyse_{analysis}"
        input:
            stores=stores_for(analysis),
        output:
            **{name: shard_table(analysis, name, "{shard}") for name in ANALYSES[analysis].tables},
        log:
            LOGS / f"analyse_{analysis}.{{shard}}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=grown(plan.analysis_mb, analysis),
            runtime=grown(plan.analysis_minutes, analysis),
        params:
            analysis=analysis,
            settings=settings(*ANALYSES[analysis].settings),
            source=source("analyse_shard", f"mobpred.study.{analysis}"),
        script:
            "../../scripts/analyse_shard.py"


for name, analyses in plan.per_person_tables.items():

    rule:
        name:
            f"merge_{name}"
        input:
            [shard_table(each, name, shard) for each in analyses for shard in range(plan.shards)],
        output:
            table(name),
        log:
            LOGS / f"merge_{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            source=source("merge_shards"),
        script:
            "../../scripts/merge_shards.py"


rule bound_combination:
    input:
        stores=lambda wildcards: plan.stores(shard_of(unquote(wildcards.user), plan.shards), False),
    output:
        RESULTS / "combinations" / "{user}" / "{sampling}-order{order}-{minutes}min.csv",
    log:
        LOGS / "bound_combination.{user}.{sampling}.{order}.{minutes}.log",
    wildcard_constraints:
        user="[^/]+",
    conda:
        ENVIRONMENT
    params:
        shards=plan.shards,
        source=source("bound_combination", "mobpred.study.bounds"),
    script:
        "../../scripts/bound_combination.py"
