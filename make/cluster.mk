# make test-cluster   as root: run real jobs on four hosts in network namespaces,
#                     under a one-node Slurm, and under MPICH

CI_TARGETS += test-cluster

.PHONY: test-cluster
# These tests mostly wait, so they all run at once.
test-cluster:
	$(GO) test -count=1 -vet=off -parallel 8 -tags cluster -run '^TestCluster' ./cmd/launcher
