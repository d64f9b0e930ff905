# make cuda           build ./worker-cuda, which worker --gpu runs
# make test-gpu       run the GPU tests on this machine's GPU
# make bench-gpu      measure it; BENCH= picks benchmarks by a regular expression
# make gpu-kit        build both into build/gpu, for a machine without Go
# make ptx            compile the kernels again, after a change to their source
# make check-cuda     lint the cuda build, compare the PTX, test on an emulated GPU
# make check-cuda-13  compile and link package gpu with the headers and the library of CUDA 13
#
# The toolkit is that of CUDA_HOME or of the nvcc on the path. Without either,
# micromamba installs one. The PTX always comes from the release named below.

CI_TARGETS += check-cuda
CI_CHECKS += check-cuda-13

CUDA_RELEASE := 12.1
PINNED_CUDA ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rankfold/cuda-$(CUDA_RELEASE)
CUDA_13 := $(dir $(PINNED_CUDA))cuda-13
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))),$(PINNED_CUDA))
CUDA_TARGET := targets/$(patsubst aarch64,sbsa,$(shell uname -m))-linux
CUDA_INCLUDE = -I$(CURDIR)/gpu/include -I$(CUDA_HOME)/include -I$(CUDA_HOME)/$(CUDA_TARGET)/include
WITH_CUDA = CGO_CFLAGS="$${CGO_CFLAGS:--O2 -g} $(CUDA_INCLUDE)" \
	CGO_LDFLAGS="$$CGO_LDFLAGS -L$(CUDA_HOME)/lib64/stubs -L$(CUDA_HOME)/$(CUDA_TARGET)/lib/stubs" \
	scripts/with-mpi.sh env CGO_ENABLED=1
CUDA_TOOLKIT := $(filter $(PINNED_CUDA)/bin/nvcc,$(CUDA_HOME)/bin/nvcc)

GPU_KIT := build/gpu
KERNEL_SOURCES := $(wildcard gpu/kernels/*.cu* internal/gpu/dictionary/kernels/*.cu*)
PTX := $(patsubst %.cu,%.ptx,$(filter %.cu,$(KERNEL_SOURCES)))
EMULATOR := build/emulator/libcuda.so.1
ON_EMULATOR = LD_LIBRARY_PATH=$(abspath $(dir $(EMULATOR))):$$LD_LIBRARY_PATH PTXAS=$(PINNED_CUDA)/bin/ptxas

.PHONY: cuda test-gpu bench-gpu gpu-kit ptx check-cuda check-cuda-13

cuda: worker $(CUDA_TOOLKIT)
	$(WITH_CUDA) go build -tags cuda -ldflags '$(GO_LDFLAGS)' -o worker-cuda ./cmd/worker

gpu-kit: $(CUDA_TOOLKIT)
	$(GO) build -ldflags '-s $(GO_LDFLAGS)' -o $(GPU_KIT)/worker ./cmd/worker
	$(WITH_CUDA) go build -tags cuda -ldflags '-s $(GO_LDFLAGS)' -o $(GPU_KIT)/worker-cuda ./cmd/worker
	$(WITH_CUDA) go test -c -tags cuda -ldflags -s -o $(GPU_KIT)/gpu.test ./gpu
	CGO_ENABLED=0 go build -ldflags -s -o $(GPU_KIT)/grow ./bench/grow
	cp gpu/testdata/cupy_sums.py gpu/testdata/grow.sh bench/to_parquet.py $(GPU_KIT)

test-gpu bench-gpu: $(if $(shell command -v go),gpu-kit)

test-gpu:
	$(GPU_KIT)/gpu.test -test.v

bench-gpu:
	$(GPU_KIT)/gpu.test -test.run '^$$' -test.bench '$(or $(BENCH),.)'

ptx: $(PTX:%=build/ptx/%)
	for ptx in $(PTX); do cp build/ptx/$$ptx $$ptx; done

check-cuda: $(PTX:%=build/ptx/%) gpu-kit $(EMULATOR)
	@for ptx in $(PTX); do \
		cmp build/ptx/$$ptx $$ptx || { echo "run make ptx"; exit 1; }; \
	done
	$(WITH_CUDA) go vet -tags cuda ./gpu ./internal/gpu/cuda
	$(WITH_CUDA) golangci-lint run --allow-parallel-runners --build-tags cuda ./gpu ./internal/gpu/cuda
	$(ON_EMULATOR) $(GPU_KIT)/gpu.test -test.short
	$(ON_EMULATOR) $(GO) test -vet=off -count=1 ./test/mixes -rounds 10 -gpu-worker $(abspath $(GPU_KIT))/worker

check-cuda-13: override CUDA_HOME = $(CUDA_13)
check-cuda-13: $(CUDA_13)/$(CUDA_TARGET)/include/cuda.h
	$(WITH_CUDA) go test -c -vet=off -tags cuda -ldflags -s -o build/gpu-cuda-13.test ./gpu

build/ptx/%.ptx: %.cu $(filter %.cuh,$(KERNEL_SOURCES)) $(PINNED_CUDA)/bin/nvcc
	@mkdir -p $(@D)
	$(PINNED_CUDA)/bin/nvcc -ptx -arch=sm_70 -allow-unsupported-compiler -I$(PINNED_CUDA)/$(CUDA_TARGET)/include -o $@ $<

$(EMULATOR): $(wildcard gpu/emulator/*) $(KERNEL_SOURCES) $(CUDA_TOOLKIT)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -Wall -Wno-unknown-pragmas -fno-strict-aliasing -ffp-contract=off -shared -fPIC -pthread \
		$(CUDA_INCLUDE) -o $@ gpu/emulator/driver.cpp

$(PINNED_CUDA)/bin/nvcc:
	@command -v micromamba >/dev/null || { echo "no CUDA toolkit: set CUDA_HOME (module load cuda), or install micromamba" >&2; exit 1; }
	micromamba create -q -y -p $(PINNED_CUDA) -c conda-forge \
		cuda-version=$(CUDA_RELEASE) cuda-nvcc-tools cuda-nvcc-impl cuda-driver-dev cuda-cudart-dev

$(CUDA_13)/$(CUDA_TARGET)/include/cuda.h:
	micromamba create -q -y -p $(CUDA_13) -c conda-forge 'cuda-version=13.*' cuda-driver-dev cuda-cudart-dev
