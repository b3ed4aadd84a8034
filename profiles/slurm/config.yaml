# Memory and time come from the rules: they follow the input's size, and grow with each retry.
# Add your site's `slurm_account` and `slurm_partition` under `default-resources`.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
default-resources:
  mem_mb: 2000
  runtime: 30
