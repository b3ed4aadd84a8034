from mobpred.pipeline.job import logged
from mobpred.pipeline.records import checksum_input

with logged(snakemake.log[0]):
    checksum_input(files=snakemake.params.files, path=snakemake.output[0])
