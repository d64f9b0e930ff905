#!/bin/bash
# Four hosts on one machine, for tests that need a network. Needs root and iproute2.
#
#   test-hosts.sh up DIR            make host1..host4 and DIR/hostfile
#   test-hosts.sh exec DIR N CMD... run CMD on host N
#   test-hosts.sh cut DIR N         unplug host N: its packets vanish
#   test-hosts.sh mend DIR N        plug it in again
#   test-hosts.sh pids DIR N        list the processes on host N
#   test-hosts.sh down DIR          kill those processes and remove the hosts
#
# Each host is a network namespace with its own host name. All see the same
# files, except that DIR/local is DIR/hostN on host N: its own disk. On a host,
# `ssh` is a stand-in that reaches the other three, so any mpirun works as it is.
set -euo pipefail

if (($# < 2)); then
	sed -n '2,/^set /s/^# \?//p' "$0" >&2
	exit 2
fi
self=$(realpath "$0")
action=$1
dir=$(realpath -m "$2")
shift 2
# Named after DIR, so that several clusters can be up at once.
prefix=rankfold-$(cksum <<<"$dir" | cut -d' ' -f1)
switch=$prefix-switch
hosts=(1 2 3 4)

up() {
	mkdir -p "$dir/bin" "$dir/local"
	printf '#!/bin/bash\nexec %q ssh %q "$@"\n' "$self" "$dir" >"$dir/bin/ssh"
	chmod +x "$dir/bin/ssh"
	echo '127.0.0.1 localhost' >"$dir/etc-hosts"
	printf 'host%s\n' "${hosts[@]}" >"$dir/hostfile"
	ip netns add "$switch"
	ip -n "$switch" link add hub up type bridge
	for n in "${hosts[@]}"; do
		mkdir -p "$dir/host$n"
		echo "10.77.0.$n host$n" >>"$dir/etc-hosts"
		ip netns add "$prefix-$n"
		ip -n "$switch" link add "port$n" type veth peer name eth0 netns "$prefix-$n"
		ip -n "$switch" link set "port$n" master hub up
		ip -n "$prefix-$n" address add "10.77.0.$n/24" dev eth0
		ip -n "$prefix-$n" link set eth0 up
		ip -n "$prefix-$n" link set lo up
	done
}

on_host() {
	local n=$1
	shift
	export PATH=$dir/bin:$PATH
	export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
	# The hosts share this machine's cores and have no fast network.
	export OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1
	export HWLOC_COMPONENTS=-linux:pci,-linux:io,-pci HWLOC_PLUGINS_PATH=/dev/null
	# shellcheck disable=SC2016 # the inner shell expands these
	exec ip netns exec "$prefix-$n" unshare --uts sh -ec '
		hostname "$2"
		mount --bind "$1/etc-hosts" /etc/hosts
		mount --bind "$1/$2" "$1/local"
		shift 2
		exec "$@"' sh "$dir" "host$n" "$@"
}

# Like ssh, this starts in another folder with a bare environment, and fails
# with 255 for a host that is unknown or unplugged.
stand_in_for_ssh() {
	while [[ $1 == -* ]]; do
		if [[ $1 == -[lop] ]]; then shift; fi
		shift
	done
	local name=${1#*@} n
	shift
	n=$(awk -v name="$name" 'NR > 1 && ($1 == name || $2 == name) { print NR - 1 }' "$dir/etc-hosts")
	if [[ -z $n || $(ip -n "$switch" link show "port$n") != *'master hub'* ]]; then
		echo "ssh: connect to host $name port 22: No route to host" >&2
		exit 255
	fi
	cd /
	on_host "$n" env -i HOME="${HOME:-/}" PATH="$PATH" sh -c "$*"
}

down() {
	for name in "${hosts[@]}" switch; do
		if [[ -e /run/netns/$prefix-$name ]]; then
			ip netns pids "$prefix-$name" | xargs -r kill -KILL 2>/dev/null || true
			ip netns delete "$prefix-$name"
		fi
	done
}

case $action in
up) up ;;
exec) on_host "$@" ;;
ssh) stand_in_for_ssh "$@" ;;
cut) ip -n "$switch" link set "port$1" nomaster ;;
mend) ip -n "$switch" link set "port$1" master hub ;;
pids) ip netns pids "$prefix-$1" ;;
down) down ;;
*) exec "$self" ;;
esac
