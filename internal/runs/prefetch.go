package runs

import "unsafe"

// PrefetchItems asks for the items with these indexes, which may lie past the last.
// A processor drops what it has no room for, so a call should name a few dozen.
func PrefetchItems[T any](items []T, indexes []uint32) {
	var item T
	prefetchEach(unsafe.Pointer(unsafe.SliceData(items)), unsafe.Sizeof(item), indexes)
}
