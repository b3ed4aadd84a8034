scheduler: greedy  # the default solver takes longer than many of the jobs
rerun-incomplete: true
