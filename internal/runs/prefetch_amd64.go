package runs

import "unsafe"

// Prefetch asks for three cache lines from offset on, which may lie past data.
//
//go:noescape
func Prefetch(data []byte, offset int)

//go:noescape
func prefetchEach(items unsafe.Pointer, size uintptr, indexes []uint32)
