package memory

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// Exhausted is the panic raised when the system refuses memory that the budget
// allows. The engine turns it into the job's failure.
type Exhausted struct {
	Size  int64
	Cause error
}

func (e Exhausted) Error() string {
	return fmt.Sprintf("the system refused %s of memory (%v); lower --memory, or raise ulimit -v",
		Size(e.Size), e.Cause)
}

// IsObtainable reports whether the system would now give so many bytes.
func IsObtainable(size int64) bool {
	region, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	return err == nil && unix.Munmap(region) == nil
}

func mapPages(size uintptr) unsafe.Pointer {
	if size < hugePage {
		return mapAnywhere(size)
	}
	// Only aligned memory gets huge pages, so map extra and trim both ends.
	size = wholePages(size)
	region := mapAnywhere(size + hugePage)
	head := -uintptr(region) % hugePage
	start := unsafe.Add(region, head)
	if head > 0 {
		unmapPages(region, head)
	}
	unmapPages(unsafe.Add(start, size), hugePage-head)
	adviseHugePages(unsafe.Slice((*byte)(start), size))
	return start
}

func mapAnywhere(size uintptr) unsafe.Pointer {
	start, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		panic(Exhausted{int64(size), err})
	}
	return start
}

func unmapPages(start unsafe.Pointer, size uintptr) {
	if err := unix.MunmapPtr(start, size); err != nil {
		panic(fmt.Sprintf("memory: unmapping %d bytes: %v", size, err))
	}
}

func wholePages(size uintptr) uintptr {
	page := uintptr(os.Getpagesize())
	return (size + page - 1) / page * page
}
