from mobpred.pipeline.analysing import bound_combination
from mobpred.pipeline.job import logged

with logged(snakemake.log[0]):
    bound_combination(
        **dict(snakemake.wildcards.items()),
        stores=snakemake.input,
        shards=snakemake.params.shards,
        path=snakemake.output[0],
    )
