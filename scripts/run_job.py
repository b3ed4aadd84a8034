from mobpred.pipeline.failure import logged

with logged(snakemake.log[0]):
    snakemake.params.job.run(snakemake.threads)
