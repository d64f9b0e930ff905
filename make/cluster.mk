# make test-cluster   as root: run real jobs on four hosts in network namespaces,
#                     under a one-node Slurm, and under MPICH and Intel MPI
# make test-mpis      run the transport's tests under Open MPI 4 and 5 and MPICH,
#                     over UCX and libfabric

CI_TARGETS += test-cluster test-mpis

TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rankfold
INTEL_MPI ?= $(TOOLS)/intel-mpi
OPENMPI5 ?= $(TOOLS)/openmpi-5.0

.PHONY: test-cluster test-mpis
# These tests mostly wait, so they all run at once.
test-cluster: $(INTEL_MPI)/bin/mpirun
	I_MPI_ROOT=$(INTEL_MPI) $(GO) test -count=1 -vet=off -parallel 8 -tags cluster -run '^TestCluster' ./cmd/launcher

test-mpis: $(OPENMPI5)/bin/mpirun
	scripts/test-mpis.sh $(OPENMPI5)

$(INTEL_MPI)/bin/mpirun:
	micromamba create -q -y -p $(INTEL_MPI) -c conda-forge impi_rt=2021.17

$(OPENMPI5)/bin/mpirun:
	micromamba create -q -y -p $(OPENMPI5) -c conda-forge openmpi=5.0 ucx libfabric
