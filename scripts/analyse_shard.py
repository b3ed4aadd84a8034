from mobpred.pipeline.analysing import analyse_shard
from mobpred.pipeline.job import logged

with logged(snakemake.log[0]):
    analyse_shard(
        analysis=snakemake.params.analysis,
        stores=snakemake.input,
        shard=int(snakemake.wildcards.shard),
        settings=snakemake.params.settings,
        paths=dict(snakemake.output.items()),
    )
