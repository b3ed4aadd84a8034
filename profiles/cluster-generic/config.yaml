# For PBS and SGE. NOT TESTED on either: check the submit command against your site's manual.
executor: cluster-generic
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
default-resources:
  mem_mb: 2000
  runtime: 30
cluster-generic-cancel-cmd: qdel
# PBS Pro and OpenPBS:
cluster-generic-submit-cmd: >-
  qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
  -l walltime=$(({resources.runtime} * 60))
# SGE:
# cluster-generic-submit-cmd: >-
#   qsub -terse -cwd -V -pe smp {threads} -l h_vmem={resources.mem_mb}M
#   -l h_rt=$(({resources.runtime} * 60))
