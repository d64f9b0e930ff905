#!/bin/bash
# Runs the MPI tests of internal/cluster, and one job of the worker, under Debian's
# Open MPI 4 and MPICH and under an Open MPI 5, over each one's ways to a network.
#
#   test-mpis.sh DIR   DIR holds Open MPI 5, with UCX and libfabric
set -euo pipefail

if (($# != 1)); then
	sed -n '2,/^set /s/^# \?//p' "$0" >&2
	exit 2
fi
openmpi5=$(realpath "$1")
cd "$(dirname "$0")/.."
export OMPI_CC=gcc # conda's mpicc would look for conda's compiler

# A layer that is named is used, or else MPI does not start.
ucx=(OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any 'UCX_TLS=self,sm')
libfabric=(OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi 'OMPI_MCA_mtl_ofi_provider_include=tcp;ofi_rxm' FI_TCP_IFACE=lo)

# with MPICC builds against that MPI, for the calls of over that follow.
with() {
	export MPICC=$1
	programs=$PWD/build/mpis/$(cksum <<<"$MPICC" | cut -d' ' -f1)
	scripts/with-mpi.sh go test -c -vet=off -ldflags=-w -o "$programs/cluster.test" ./internal/cluster
	scripts/with-mpi.sh go build -buildvcs=false -ldflags=-w -o "$programs/worker" ./cmd/worker
}

# over NAME SETTING... runs the tests.
over() {
	echo "== $("$programs/worker" --version | sed 's/.*, //') over $1"
	env "${@:2}" RANKFOLD_TEST_WORKER="$programs/worker" \
		scripts/with-mpi.sh "$programs/cluster.test" -test.run '^TestUnderMPI' -test.timeout 3m
}

with mpicc.openmpi
over UCX "${ucx[@]}"
over libfabric "${libfabric[@]}"

with "$openmpi5/bin/mpicc"
over 'shared memory'
over UCX "${ucx[@]}"
over libfabric "${libfabric[@]}"

with mpicc.mpich
over 'shared memory'
over UCX MPIR_CVAR_NOLOCAL=1 'UCX_TLS=self,sm' # Debian's has no other network module
