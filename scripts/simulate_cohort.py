from mobpred.pipeline.job import logged
from mobpred.synthetic.cohort import write_cohort

with logged(snakemake.log[0]):
    write_cohort(
        people=snakemake.params.people,
        days=snakemake.params.days,
        seed=snakemake.params.seed,
        fixes_path=snakemake.output.fixes,
        events_path=snakemake.output.events,
    )
