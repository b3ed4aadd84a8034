from mobpred.pipeline.job import logged
from mobpred.pipeline.reporting import write_report

with logged(snakemake.log[0]):
    write_report(
        tables=snakemake.input.tables,
        settings=snakemake.params.settings,
        **dict(snakemake.output.items()),
    )
