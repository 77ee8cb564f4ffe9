# shellcheck shell=bash
# A one-node Slurm that lives in $HOME/cluster.

cluster=$HOME/cluster
daemons=()
export SLURM_CONF=$cluster/slurm.conf

# Runs a command until it succeeds. The deadline only turns a hang into a failure.
wait_until() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "still waiting until $*" >&2; return 1; }
        sleep 0.1
    done
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

empty_queue() {
    scancel --user="$(id -un)"
    wait_until queue_is_empty
}

start_daemon() {
    "$@" >"$cluster/$1.log" 2>&1 &
    daemons=("$!" "${daemons[@]}")
}

start_cluster() {
    mkdir -p "$cluster"/{state,spool,cgroup}
    echo "CgroupMountpoint=$cluster/cgroup" >"$cluster/cgroup.conf"
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$cluster/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost CPUs=4
PartitionName=all Nodes=localhost Default=YES State=UP
END
    mungekey --create --keyfile="$cluster/munge.key"
    start_daemon munged --foreground --socket="$cluster/munge.socket" --key-file="$cluster/munge.key" \
        --pid-file="$cluster/munged.pid" --seed-file="$cluster/munged.seed"
    wait_until test -S "$cluster/munge.socket"
    start_daemon slurmctld -D
    start_daemon slurmd -D
    wait_until node_is_idle || { tail "$cluster"/*.log >&2; return 1; }
    is_up=1
}

stop_cluster() {
    local pid
    [[ -z ${is_up-} ]] || empty_queue || true
    for pid in "${daemons[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" || true
    done
    daemons=() is_up=
}
