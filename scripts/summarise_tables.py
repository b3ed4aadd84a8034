from mobpred.pipeline.job import logged
from mobpred.pipeline.summarising import write_summary

with logged(snakemake.log[0]):
    write_summary(
        name=snakemake.params.summary,
        tables=dict(snakemake.input.items()),
        settings=snakemake.params.settings,
        path=snakemake.output[0],
    )
