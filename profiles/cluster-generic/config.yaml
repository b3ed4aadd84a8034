# For PBS and SGE. It is tested against a mock of them only: check the submit command against your site's manual.
executor: cluster-generic
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
default-resources:
  mem_mb: 2000
  runtime: 30
cluster-generic-cancel-cmd: qdel
# A job that has left the queue has ended. Its outputs appear whole or not at all, so Snakemake then
# tells from them whether it worked. While `qstat` does not answer, the job is taken to run.
cluster-generic-status-cmd: >-
  status() {
  command -v qstat >/dev/null || { echo failed; return; };
  queue=$(qstat) || { echo running; return; };
  echo "$queue" | awk -v id="${1%%.*}" '
  { split($1, name, ".") } name[1] == id { state = $5 }
  END { print (state == "Eqw" ? "failed" : state ~ /^[CF]?$/ ? "success" : "running") }';
  }; status
# PBS Pro and OpenPBS:
cluster-generic-submit-cmd: >-
  qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
  -l walltime=$(({resources.runtime} * 60))
# SGE, whose h_vmem limits virtual memory, of which a job needs three times what it really uses:
# cluster-generic-submit-cmd: >-
#   qsub -terse -cwd -V -pe smp {threads} -l h_vmem=$(({resources.mem_mb} * 3))M
#   -l h_rt=$(({resources.runtime} * 60))
