# make test-faults   as root: break ranks, messages and input files, and fill disks;
#                    ROUNDS= and SEED= choose the campaign

CI_TARGETS += test-faults
ROUNDS := 8
# Each commit plays its own campaign, and always the same one.
SEED = $(shell git log -1 --format=%ct 2>/dev/null || echo 1)

.PHONY: test-faults
test-faults:
	$(GO) test -count=1 -v -timeout 0 -tags faults ./test/faults -rounds $(ROUNDS) -seed $(SEED)
