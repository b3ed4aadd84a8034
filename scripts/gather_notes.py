from mobpred.pipeline.job import logged
from mobpred.pipeline.records import gather_notes

with logged(snakemake.log[0]):
    gather_notes(
        stores=snakemake.input.stores,
        users=snakemake.params.settings["users"],
        path=snakemake.output[0],
    )
