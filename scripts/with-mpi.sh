#!/bin/bash
# Runs a command, usually go, with the settings that build against the MPI of
# $MPICC (default: mpicc), or with cgo off where there is no MPI.
set -euo pipefail

if [[ ${CGO_ENABLED:-} == 0 ]]; then
	exec "$@"
fi
if ! mpicc=$(command -v "${MPICC:-mpicc}"); then
	if [[ -n ${MPICC:-} ]]; then
		echo "MPICC=$MPICC is not a program; give the path of your MPI's mpicc" >&2
		exit 1
	fi
	CGO_ENABLED=0 exec "$@"
fi
export CGO_ENABLED=1

# The tests start ranks with the same MPI: mpicc.mpich goes with mpirun.mpich.
name=${mpicc##*/}
if [[ $name == mpicc* && -x ${mpicc%/*}/mpirun${name#mpicc} ]]; then
	export MPIRUN=${MPIRUN:-${mpicc%/*}/mpirun${name#mpicc}}
fi

# A wrapper that does not show its flags, such as Cray's cc, is the compiler.
if ! shown=$("$mpicc" -show 2>/dev/null); then
	CC=$mpicc exec "$@"
fi
# The sources already name the folders of Debian's Open MPI.
if [[ $shown == *-I/usr/lib/x86_64-linux-gnu/openmpi/include* ]]; then
	exec "$@"
fi

compile=() link=() libraries=()
read -ra words <<<"${shown//\"/}"
for word in "${words[@]}"; do
	case $word in
	-I*) compile+=("$word") ;;
	-L*) link+=("$word" "-Wl,-rpath,${word#-L}") ;;
	-l*) libraries+=("$word") ;;
	esac
done

# gompi always links with -lmpi. Where the library has another name, as in
# Debian's MPICH, that must not fail or find some other MPI.
if [[ " ${libraries[*]} " != *" -lmpi "* ]]; then
	alias_folder=${XDG_CACHE_HOME:-$HOME/.cache}/rankfold/mpi-$(cksum <<<"$shown" | cut -d' ' -f1)
	mkdir -p "$alias_folder"
	echo "INPUT(${libraries[*]})" >"$alias_folder/libmpi.so"
	link=("'-L$alias_folder'" "${link[@]}")
fi

export CGO_CFLAGS="${compile[*]} ${CGO_CFLAGS:--O2 -g}"
export CGO_LDFLAGS="${link[*]} ${libraries[*]} ${CGO_LDFLAGS:-}"
exec "$@"
