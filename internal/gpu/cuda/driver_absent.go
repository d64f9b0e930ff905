//go:build !cuda

package cuda

import "errors"

// Linked reports whether this program was built with CUDA.
const Linked = false

// Open fails.
func Open(int) (*Device, error) {
	return nil, errors.New("this program was built without CUDA; make cuda builds worker-cuda")
}
