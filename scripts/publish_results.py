from mobpred.pipeline.job import logged
from mobpred.pipeline.reporting import publish

with logged(snakemake.log[0]):
    publish(
        files=snakemake.input,
        settings=snakemake.params.settings,
        is_calibration=snakemake.params.is_calibration,
    )
