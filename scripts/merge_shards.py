from mobpred.io.merge import merge_sorted
from mobpred.pipeline.job import logged

with logged(snakemake.log[0]):
    merge_sorted(parts=snakemake.input, path=snakemake.output[0])
