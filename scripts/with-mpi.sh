#!/bin/bash
# Runs a command, usually go, with the settings that build against the MPI of
# $MPICC (default: mpicc), or with cgo off where there is no usable MPI.
set -euo pipefail

command=("$@")

# without_mpi WHY ends this script. An MPI that the user has named must work.
without_mpi() {
	if [[ -n ${MPICC:-} ]]; then
		echo "MPICC=$MPICC $1" >&2
		exit 1
	fi
	CGO_ENABLED=0 exec "${command[@]}"
}

if [[ ${CGO_ENABLED:-} == 0 ]]; then
	exec "$@"
fi
mpicc=$(command -v "${MPICC:-mpicc}") || without_mpi "is not a program; give the path of your MPI's mpicc"

# A wrapper that does not show its flags, such as Cray's cc, is the compiler.
if ! shown=$("$mpicc" -show 2>/dev/null); then
	export CC=$mpicc
	shown=
fi
compile=() link=() libraries=()
for word in ${shown//\"/}; do
	case $word in
	-I*) compile+=("$word") ;;
	-L*) link+=("$word" "-Wl,-rpath,${word#-L}") ;;
	-l*) libraries+=("$word") ;;
	esac
done

# Debian's openmpi-bin has an mpicc, but neither the headers nor a compiler.
# shellcheck disable=SC2048,SC2086 # these hold several words
${CC:-gcc} ${compile[*]:-} ${CGO_CFLAGS:-} -E -x c - <<<'#include <mpi.h>' &>/dev/null ||
	without_mpi "cannot be used: ${CC:-gcc} is missing or finds no mpi.h; install a C compiler and that MPI's headers"
export CGO_ENABLED=1

# The tests start ranks with the same MPI: mpicc.mpich goes with mpirun.mpich.
name=${mpicc##*/}
if [[ $name == mpicc* && -x ${mpicc%/*}/mpirun${name#mpicc} ]]; then
	export MPIRUN=${MPIRUN:-${mpicc%/*}/mpirun${name#mpicc}}
fi

# The sources already name the folders of Debian's Open MPI.
if [[ -z $shown || $shown == *-I/usr/lib/x86_64-linux-gnu/openmpi/include* ]]; then
	exec "$@"
fi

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
