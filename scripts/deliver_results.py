from pathlib import Path

from mobpred.pipeline.failure import logged

with logged(snakemake.log[0]):
    snakemake.params.folder.deliver(
        Path(snakemake.input.build), snakemake.params.target, snakemake.params.fingerprint
    )
