// Package gpu runs rankfold's kernels on an NVIDIA device. [Open] gives a [Device],
// and each goroutine then makes from it what it needs:
//
//   - a [TokenCounter], to count the tokens of a text
//   - a [RowSummer], to sum the rows of a sparse matrix of counts
//   - a [SeriesSummer], to sum a formula over a range of integers, exactly
//
// CUDA is linked only under the build tag cuda; without the tag Open fails. The
// kernels are embedded as PTX, so a run needs the driver and no toolkit.
package gpu

import "unsafe"

// Device is one GPU. It is safe for concurrent use; what is made from it
// belongs to one goroutine.
type Device struct {
	driver
	name       string
	processors int
}

// Open starts the driver and takes a device for the given rank on this host.
// Ranks go round the devices that CUDA_VISIBLE_DEVICES leaves visible. The
// device is held until the process ends.
func Open(localRank int) (*Device, error) { return open(localRank) }

// Name returns the device's model and number.
func (d *Device) Name() string { return d.name }

// address is a place in the device's memory.
type address = uint64

type driver interface {
	freeBytes() (int64, error)
	// newQueue loads ptx, once for each device, and allocates zeroed device
	// memory and pinned host memory, which last as long as the queue.
	newQueue(ptx string, deviceBytes, pinnedBytes int) (q queue, memory address, pinned []byte, err error)
}

// queue runs operations on the device in order, while the host goes on. After
// a failure it does nothing more, and every wait returns that failure.
type queue interface {
	upload(to address, pinned []byte)
	download(pinned []byte, from address)
	zero(at address, bytes int)
	launch(kernel string, blocks, threads int, arguments ...uint64)
	// mark notes the queue's present end under a number below ringBuffers.
	mark(number int)
	waitForMark(number int) error
	wait() error
	close()
}

// view returns memory as values of a type that a kernel also declares.
func view[T any](memory []byte) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(value)))
}

func divideUp(n, by int) int { return (n + by - 1) / by }
