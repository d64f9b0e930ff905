#!/bin/sh
# Prints NAME=VALUE facts about this host.
# Arguments: working folder, program, "true" if it has --version, spill folder, paths.
folder=$1 program=$2 has_version=$3 tmp=${4:-${TMPDIR:-/tmp}}
shift 4
unset OMP_NUM_THREADS OMP_THREAD_LIMIT # nproc obeys these
exec 2>/dev/null </dev/null

echo "system=$(uname -sm)"
echo "cores=$(nproc || getconf _NPROCESSORS_ONLN)"
echo "processor=$(sed -n '/^model name/{s/.*: //p;q;}' /proc/cpuinfo)"
echo "memory_kb=$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)"
# Hosts with the same value share their cores, as containers may.
echo "machine=$(cat /proc/sys/kernel/random/boot_id || uname -n) $(grep Cpus_allowed_list /proc/self/status)"
echo "gpus=$(nvidia-smi -L | grep -c '^GPU')"
cd "$folder" && echo "folder=found"

if [ -f "$program" ] && [ -x "$program" ]; then
	echo "checksum=$(cksum <"$program")"
	if [ "$has_version" = true ]; then
		echo "version=$("$program" --version 2>&1 | head -n 1)"
	fi
fi

echo "tmp=$tmp"
if [ ! -e "$tmp" ]; then # ranks make it, except on the first host
	echo "tmp_missing=true"
	tmp=$(dirname "$tmp")
fi
if probe=$(mktemp "$tmp/rankfold.XXXXXX"); then
	rm -f "$probe"
	echo "tmp_free_kb=$(df -Pk "$tmp" | awk 'NR == 2 { print $4 }')"
	echo "tmp_type=$(stat -f -c %T "$tmp")"
fi

# Prints a file's size or a folder's number of entries.
describe() {
	if [ ! -e "$1" ]; then
		echo missing
	elif [ ! -r "$1" ] || { [ -d "$1" ] && [ ! -x "$1" ]; }; then
		echo unreadable
	elif [ -d "$1" ]; then
		echo "a folder of $(($(find "$1/" -mindepth 1 -maxdepth 1 | wc -l))) entries"
	elif [ -f "$1" ]; then
		echo "a file of $(($(wc -c <"$1"))) bytes"
	fi
}

# Prints a checksum of both ends of a file, or of a folder's first files. Their order
# differs between hosts, so a very large folder gives only a constant.
sample() {
	find -L "$1" -type f ! -name '.*' 2>/dev/null | head -n 20000 | LC_ALL=C sort |
		awk 'NR <= 32 { first = first $0 "\n" } END { if (NR < 20000) printf "%s", first }' |
		while read -r file; do
			head -c 65536 "$file" && tail -c 65536 "$file"
		done 2>/dev/null | cksum
}

IFS=
number=0
for path; do
	case $path in -*) path=./$path ;; esac
	if [ ! -e "$path" ]; then
		for match in $path; do path=$match && break; done # a glob
	fi
	echo "path$number=$(describe "$path")"
	echo "sample$number=$(sample "$path")"
	number=$((number + 1))
done
