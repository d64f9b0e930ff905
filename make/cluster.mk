# make test-cluster   as root: run real jobs on four hosts in network namespaces,
#                     under a one-node Slurm, and under MPICH and Intel MPI

CI_TARGETS += test-cluster

INTEL_MPI ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rankfold/intel-mpi

.PHONY: test-cluster
# These tests mostly wait, so they all run at once.
test-cluster: $(INTEL_MPI)/bin/mpirun
	I_MPI_ROOT=$(INTEL_MPI) $(GO) test -count=1 -vet=off -parallel 8 -tags cluster -run '^TestCluster' ./cmd/launcher

$(INTEL_MPI)/bin/mpirun:
	micromamba create -q -y -p $(INTEL_MPI) -c conda-forge impi_rt=2021.17
