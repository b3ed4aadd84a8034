#!/usr/bin/env bash
# Starts a one-node Slurm, runs a small study through it and locally, compares the tables, and stops.
# It needs root, and Debian's slurm-wlm, munge and iproute2. Slurm lives in private mount, network
# and process namespaces: it sees only loopback, leaves /etc as it is, and ends with this script.
set -euo pipefail
if [ "${1:-}" != inside ]; then
  exec unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" inside
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
mkdir "$scratch"/{etc,state,spool,profile}
host=$(hostname -s)
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # with 127.0.0.1 alone, name look-ups take IPv4 to be absent
echo "127.0.0.1 localhost $host" >"$scratch/hosts"
mount --bind "$scratch/hosts" /etc/hosts

cat >"$scratch/etc/slurm.conf" <<EOF
ClusterName=local
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=debug Nodes=ALL Default=YES State=UP
EOF
export SLURM_CONF=$scratch/etc/slurm.conf

mungekey --create --keyfile "$scratch/munge.key"
munged --foreground --key-file "$scratch/munge.key" --socket "$scratch/munge.sock" \
  --pid-file "$scratch/munged.pid" --seed-file "$scratch/munge.seed" &>"$scratch/munged.log" &
sleep 1
slurmctld -D &>"$scratch/slurmctld.log" &
slurmd -D &>"$scratch/slurmd.log" &
timeout 60 bash -c 'until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 1; done' ||
  { tail "$scratch"/*.log; exit 1; }

# This cluster should be polled eagerly. That it has no accounting, mobpred must find out itself.
cat profiles/slurm/config.yaml - >"$scratch/profile/config.yaml" <<EOF
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
EOF
study=(mobpred run --study demo --set demo_people=4 demo_days=21 min_days=14 split=0.7
  models=sklearn.naive_bayes:BernoulliNB)
SLURM_JOB_ID=1 "${study[@]}" shards=2 --out "$scratch/on slurm" --profile "$scratch/profile" ||
  { tail -n 60 "$scratch/on slurm.work/logs/snakemake.log"; exit 1; }
"${study[@]}" --out "$scratch/local" >/dev/null
"${study[@]}" --out "$scratch/rejected" --profile "$scratch/profile" \
  -- --retries 0 --slurm-reservation nowhere 2>"$scratch/rejected.txt" || true
grep "Slurm rejected a job: .*eservation" "$scratch/rejected.txt"
jobs=$(squeue --noheader --states COMPLETED | wc -l)
test "$jobs" -gt 0
diff --recursive "$scratch/on slurm/tables" "$scratch/local/tables"
echo "$jobs jobs ran on Slurm, and all $(ls "$scratch/local/tables" | wc -l) tables are identical to a local run's."
