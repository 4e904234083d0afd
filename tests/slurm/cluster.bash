# A private Slurm of two nodes on 127.0.0.1, with its own key, socket and state under $CLUSTER.
# shellcheck shell=bash

daemons=()

# within SECONDS COMMAND...: waits for the command to succeed.
within() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || return 1
        sleep 0.1
    done
}

# Below the range that the kernel hands to clients, so that none of those takes one meanwhile.
free_ports() {
    python3 - <<'END'
import random
import socket

found = []
for port in random.sample(range(10000, 30000), 1000):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            continue
    found.append(port)
    if len(found) == 3:
        break
print(*found)
END
}

# A short MinJobAge keeps sbatch --wait asking every two seconds.
write_configuration() {
    local controller first second
    read -r controller first second < <(free_ports)
    cat >"$SLURM_CONF" <<END
ClusterName=feedmill
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket=$CLUSTER/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool-%n
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/slurmd-%n.pid
SlurmctldLogFile=$CLUSTER/slurmctld.log
SlurmdLogFile=$CLUSTER/slurmd-%n.log
PlugStackConfig=$CLUSTER/plugstack.conf
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,max_array_tasks=6
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=2
MinJobAge=5
MaxArraySize=100
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$first CPUs=2
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$second CPUs=2
PartitionName=main Nodes=n1,n2 Default=YES State=UP
END
}

# start_daemon NAME COMMAND...
start_daemon() {
    "${@:2}" >"$CLUSTER/$1.out" 2>&1 </dev/null &
    daemons=("$!" "${daemons[@]}")
}

nodes_are_idle() {
    [ "$(timeout 10 sinfo -h -N -o %t 2>/dev/null | tr '\n' ' ')" = 'idle idle ' ]
}

queue_is_empty() {
    local jobs
    jobs=$(timeout 10 squeue -h -o %i) && [ -z "$jobs" ]
}

has_ended() {
    ! kill -0 "$1" 2>/dev/null
}

start_cluster() {
    mkdir -p "$CLUSTER"/{state,spool-n1,spool-n2}
    (umask 077 && head -c 128 /dev/urandom >"$CLUSTER/munge.key")
    write_configuration
    start_daemon munged munged --foreground --force --origin=127.0.0.1 \
        --socket="$CLUSTER/munge.socket" --key-file="$CLUSTER/munge.key" \
        --pid-file="$CLUSTER/munged.pid" --seed-file="$CLUSTER/munged.seed" \
        --log-file="$CLUSTER/munged.log"
    within 30 test -S "$CLUSTER/munge.socket" || return
    start_daemon slurmctld slurmctld -D -c -f "$SLURM_CONF"
    start_daemon n1 slurmd -D -N n1 -f "$SLURM_CONF"
    start_daemon n2 slurmd -D -N n2 -f "$SLURM_CONF"
    within 60 nodes_are_idle
}

# Jobs go first: their processes would outlive the daemons.
stop_cluster() {
    local id
    if [ ${#daemons[@]} -gt 1 ] && timeout 10 scancel --quiet --partition=main; then
        within 20 queue_is_empty
    fi
    for id in "${daemons[@]}"; do
        kill "$id" 2>/dev/null
        within 10 has_ended "$id" || kill -KILL "$id"
        wait "$id" 2>/dev/null
    done
    daemons=()
}
