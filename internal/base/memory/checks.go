//go:build race

package memory

import (
	"fmt"
	"sync"
	"unsafe"
)

// The race detector does not see mapped memory, so under it the package keeps
// track of what is handed out. A second free could otherwise unmap, or hand out
// again, what by then belongs to someone else.

// loan is memory that its lender, a *Budget or a *Pool, has handed out.
type loan struct {
	lender any
	start  unsafe.Pointer
	size   int64
}

var loans sync.Map // a set

func noteLent[T any](lender any, values []T) { loans.Store(loanOf(lender, values), true) }

func noteReturned[T any](lender any, values []T) {
	returned := loanOf(lender, values)
	if _, wasLent := loans.LoadAndDelete(returned); !wasLent && returned.size > 0 {
		panic(fmt.Sprintf("memory: %d bytes are freed twice, or by a %T that did not lend them", returned.size, lender))
	}
}

func loanOf[T any](lender any, values []T) loan {
	return loan{lender, unsafe.Pointer(unsafe.SliceData(values)), sizeOf[T](cap(values))}
}
