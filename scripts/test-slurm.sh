#!/bin/bash
# A real one-node Slurm that touches nothing outside DIR. Needs root, iproute2,
# munge, slurmctld, slurmd and Slurm's client commands.
#
#   test-slurm.sh up DIR          start it; the node claims eight cores
#   test-slurm.sh exec DIR CMD... run CMD where sbatch and srun reach it
#   test-slurm.sh down DIR        kill its daemons and jobs
set -euo pipefail

if (($# < 2)); then
	sed -n '2,/^set /s/^# \?//p' "$0" >&2
	exit 2
fi
action=$1
dir=$(realpath -m "$2")
shift 2
namespace=rankfold-$(cksum <<<"$dir" | cut -d' ' -f1)-slurm
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin
# Not `ip netns exec`, which hides the cgroup files that slurmd reads.
inside=(nsenter "--net=/run/netns/$namespace")

up() {
	mkdir -p "$dir/state" "$dir/spool"
	cat >"$SLURM_CONF" <<-END
		ClusterName=test
		SlurmctldHost=localhost
		AuthInfo=socket=$dir/munge.socket,cred_expire=5
		StateSaveLocation=$dir/state
		SlurmdSpoolDir=$dir/spool
		SlurmctldPidFile=$dir/slurmctld.pid
		SlurmdPidFile=$dir/slurmd.pid
		ProctrackType=proctrack/linuxproc
		SelectType=select/cons_tres
		SlurmdParameters=config_overrides
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		NodeName=localhost CPUs=8
		PartitionName=main Nodes=ALL Default=YES
	END
	ip netns add "$namespace"
	ip -n "$namespace" link set lo up
	# Slurm resolves no name on a host that has only loopback.
	ip -n "$namespace" link add eth0 up type bridge
	ip -n "$namespace" address add 10.78.0.1/24 dev eth0

	(umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
	"${inside[@]}" munged --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
		--pid-file="$dir/munged.pid" --log-file="$dir/munged.log" --seed-file="$dir/munged.seed"
	"${inside[@]}" setsid --fork slurmctld -D &>"$dir/slurmctld.log"
	"${inside[@]}" setsid --fork slurmd -D -N localhost &>"$dir/slurmd.log"
	for _ in {1..100}; do
		if [[ $("${inside[@]}" sinfo --noheader --format=%T 2>/dev/null) == idle ]]; then
			return
		fi
		sleep 0.2
	done
	echo "Slurm did not come up:" >&2
	tail "$dir"/*.log >&2
	exit 1
}

down() {
	if [[ -e /run/netns/$namespace ]]; then
		ip netns pids "$namespace" | xargs -r kill -KILL 2>/dev/null || true
		ip netns delete "$namespace"
	fi
}

case $action in
up) up ;;
exec) exec "${inside[@]}" "$@" ;;
down) down ;;
*) exec "$0" ;;
esac
