//go:build cuda

package cuda

// This file holds the driver calls that gorgonia.org/cu lacks.

/*
#cgo LDFLAGS: -lcuda -ldl
#define _GNU_SOURCE
#include <cuda.h>
#include <dlfcn.h>

// gorgonia.org/cu calls cuInit before main, and exits if that fails. This
// definition takes its call, so that the driver starts only when it is wanted,
// beside other work, and a failure is an ordinary error. Being hidden, it is
// not seen by an MPI library that uses CUDA itself.
__attribute__((visibility("hidden"))) CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }

static CUresult startDriver(void) {
	CUresult (*start)(unsigned) = dlsym(RTLD_NEXT, "cuInit");
	return start ? start(0) : CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"unsafe"
)

func startDriver() error {
	switch result := C.startDriver(); result {
	case C.CUDA_ERROR_NO_DEVICE, C.CUDA_ERROR_INVALID_DEVICE:
		if visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set {
			return fmt.Errorf("no GPU is visible with CUDA_VISIBLE_DEVICES=%q", visible)
		}
		return errors.New("the NVIDIA driver finds no GPU; in a batch job, ask for one (--gpus-per-node)")
	case C.CUDA_ERROR_STUB_LIBRARY:
		return errors.New("libcuda.so.1 is the toolkit's stub, not the NVIDIA driver; " +
			"take its folder out of LD_LIBRARY_PATH")
	default:
		return describe("start the NVIDIA driver", result)
	}
}

func allocatePinned(bytes int) ([]byte, error) {
	var start unsafe.Pointer
	if err := describe("pin memory for the GPU", C.cuMemHostAlloc(&start, C.size_t(bytes), 0)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), bytes), nil
}

func describe(action string, result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	var text *C.char
	C.cuGetErrorString(result, &text)
	return fmt.Errorf("cannot %s: %s (CUDA error %d)", action, C.GoString(text), result)
}
