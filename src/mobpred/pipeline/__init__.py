"""Running a study: in one process, or as the plan and the jobs of the Snakemake workflow."""
