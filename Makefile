# make                build ./worker and ./launcher
# make run            set up what is missing, build, and count a sample
# make test           set up what is missing, and run the tests
# make lint           run the formatter's check and the linters
# make check-arm64    build for arm64
# make bench          measure against other tools; BENCH= passes arguments
#
# MPICC=PATH builds against another MPI than that of the mpicc on the path.
# More targets are in make/*.mk.

export MPICC

VERSION := 1.1.0
COMMIT := $(shell cat COMMIT 2>/dev/null || git describe --always --dirty --abbrev=7 --exclude='*' 2>/dev/null)
MODULE := github.com/rankfold/rankfold
GO_LDFLAGS := -X $(MODULE)/internal/base/version.release=$(VERSION) -X $(MODULE)/internal/base/version.commit=$(COMMIT)
GO := scripts/with-mpi.sh go

# Folders whose tests run under the race detector.
RACE_PACKAGES := mapreduce shuffle sortpartition $(addprefix internal/,base/memory cluster engine input output runs)
# What .ci/run makes, in this order. The checks only compile, and use the time in which the tests wait.
CI_TARGETS := all test
CI_CHECKS := lint check-arm64

# Go knows best what is out of date.
.PHONY: all worker launcher run test lint check-arm64 bench ci timed clean
all: worker launcher

worker:
	@scripts/setup.sh --advise
	$(GO) build -ldflags '$(GO_LDFLAGS)' -o $@ ./cmd/worker

launcher:
	CGO_ENABLED=0 go build -ldflags '$(GO_LDFLAGS)' -o $@ ./cmd/launcher

run:
	@scripts/setup.sh
	@$(MAKE) --no-print-directory all
	./worker

test:
	@scripts/setup.sh --tests
	@scripts/with-mpi.sh scripts/test.sh $(RACE_PACKAGES:%=./%/...)

lint:
	@scripts/with-mpi.sh scripts/lint.sh

check-arm64:
	CGO_ENABLED=0 GOARCH=arm64 go build ./...

bench: all
	$(GO) run ./bench $(BENCH)

ci:
	@mkdir -p build
	@nice -n 19 $(MAKE) --no-print-directory timed TARGETS='$(CI_CHECKS)' >build/checks.log 2>&1 & \
	$(MAKE) --no-print-directory timed TARGETS='$(CI_TARGETS)'; tested=$$?; \
	wait $$!; checked=$$?; cat build/checks.log; exit $$((tested | checked))

timed:
	@for target in $(TARGETS); do \
		start=$$(date +%s); \
		$(MAKE) --no-print-directory $$target || exit; \
		echo "== make $$target took $$(($$(date +%s) - start)) s"; \
	done

clean:
	rm -rf worker worker-cuda launcher build dist

include $(sort $(wildcard make/*.mk))
