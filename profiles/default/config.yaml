scheduler: greedy  # the default solver takes longer than many of the jobs
rerun-incomplete: true
# Settings, input files and source are in the fingerprints, which hold even without .snakemake/.
rerun-triggers: [mtime, software-env]
quiet: [reason, host]
