# make test-cluster   as root: run real jobs on four hosts in network namespaces,
#                     under a one-node Slurm, and under MPICH

CI_TARGETS += test-cluster

.PHONY: test-cluster
test-cluster:
	$(GO) test -count=1 -tags cluster -run '^TestCluster' ./cmd/launcher
