from mobpred.pipeline.job import logged
from mobpred.pipeline.reading import read_batch

with logged(snakemake.log[0]):
    read_batch(
        files=snakemake.params.files,
        settings=snakemake.params.settings,
        may_skip=snakemake.params.may_skip,
        shards=snakemake.params.shards,
        path=snakemake.output[0],
    )
