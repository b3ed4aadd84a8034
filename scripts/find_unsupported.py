from mobpred.pipeline.drawing import write_skipped
from mobpred.pipeline.job import logged

with logged(snakemake.log[0]):
    write_skipped(
        tables=dict(snakemake.input.items()),
        settings=snakemake.params.settings,
        path=snakemake.output[0],
    )
