from mobpred.pipeline.calibrating import calibrate_suite
from mobpred.pipeline.job import logged

with logged(snakemake.log[0]):
    calibrate_suite(
        suite=snakemake.wildcards.suite,
        length=int(snakemake.wildcards.length),
        path=snakemake.output[0],
    )
