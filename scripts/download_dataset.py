from mobpred.io.download import fetch
from mobpred.pipeline.job import logged

with logged(snakemake.log[0]):
    fetch(snakemake.params.dataset)
