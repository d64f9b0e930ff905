//go:build !amd64

package runs

import "unsafe"

func Prefetch([]byte, int) {}

func prefetchEach(unsafe.Pointer, uintptr, []uint32) {}
