// Package memory hands out memory against a limit. It maps memory itself, since
// Go's collector lets a heap grow to twice what is in use and cannot be asked
// for huge pages.
package memory

import (
	"sync/atomic"
	"unsafe"
)

// smallest is the size below which a mapping costs more than the Go heap.
const smallest = 32 << 10

// Budget counts the bytes handed out against a limit. It is safe for
// concurrent use. Package sortpartition makes its methods public.
type Budget struct {
	limit int64
	used  atomic.Int64

	lender   *Lender // may be nil
	borrowed int64   // under the lender's mutex
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes that are handed out.
func (b *Budget) Used() int64 { return b.used.Load() }

// Available returns the bytes that are left, which Alloc can make negative.
func (b *Budget) Available() int64 { return b.limit - b.used.Load() }

// Charge counts n bytes that are held elsewhere; a negative n returns them.
func (b *Budget) Charge(n int64) { b.used.Add(n) }

// TryAlloc returns n zeroed values, or nil if they do not fit the budget. T
// must hold no pointers.
func TryAlloc[T any](b *Budget, n int) []T {
	size := sizeOf[T](n)
	if b.used.Add(size) > b.limit {
		b.used.Add(-size)
		return nil
	}
	return obtain[T](b, n)
}

// Alloc is TryAlloc for the few buffers without which no work can be done: it
// goes over the limit if it must.
func Alloc[T any](b *Budget, n int) []T {
	b.used.Add(sizeOf[T](n))
	return obtain[T](b, n)
}

// Free returns a slice from Alloc or TryAlloc, which may have been shortened
// but must keep its start and capacity. Freeing nil does nothing.
func Free[T any](b *Budget, values []T) {
	noteReturned(b, values)
	size := sizeOf[T](cap(values))
	b.used.Add(-size)
	if size >= smallest {
		unmapPages(unsafe.Pointer(unsafe.SliceData(values)), uintptr(size))
	}
}

func sizeOf[T any](n int) int64 {
	var value T
	return int64(n) * int64(unsafe.Sizeof(value))
}

func obtain[T any](b *Budget, n int) (values []T) {
	if size := sizeOf[T](n); size < smallest {
		values = make([]T, n)
	} else {
		values = unsafe.Slice((*T)(mapPages(uintptr(size))), n)
	}
	noteLent(b, values)
	return values
}

// Append is the built-in append for a slice from Alloc, or nil.
func Append[T any](b *Budget, values []T, more ...T) []T {
	if size := len(values) + len(more); size > cap(values) {
		values = Resize(b, values, 2*size)
	}
	return append(values, more...)
}

// Resize moves a slice from Alloc, or nil, to one with another capacity.
func Resize[T any](b *Budget, values []T, capacity int) []T {
	defer Free(b, values)
	return append(Alloc[T](b, capacity)[:0], values...)
}
