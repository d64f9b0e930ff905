//go:build !cuda

package gpu

import "errors"

// Linked reports whether this program was built with CUDA.
const Linked = false

func open(int) (*Device, error) {
	return nil, errors.New("this program was built without CUDA; make cuda builds worker-cuda")
}
