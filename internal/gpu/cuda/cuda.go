// Package cuda is the way to an NVIDIA device: queues of copies and kernels. It is the
// only package that knows the driver, which is linked only under the build tag cuda.
package cuda

import "unsafe"

// Device is one GPU, held until the process ends. It is safe for concurrent use.
type Device struct {
	Driver
	Name       string
	Processors int
	Timers     *Timers
	onHost     int // how many devices there are
}

// Share returns how many bytes of the device's free memory one of a host's ranks may use.
func (d *Device) Share(ranksOnHost int) (int64, error) {
	free, err := d.FreeBytes()
	return free / 10 * 9 / int64(DivideUp(max(ranksOnHost, 1), d.onHost)), err
}

// Address is a place in the device's memory.
type Address = uint64

// Driver is what a Device does.
type Driver interface {
	FreeBytes() (int64, error)
	// NewQueue loads ptx, once for each device, and allocates zeroed device
	// memory and pinned host memory, which last as long as the queue.
	NewQueue(ptx string, deviceBytes, pinnedBytes int) (q Queue, memory Address, pinned []byte, err error)
}

// Queue runs one goroutine's operations on the device in order, while the host goes on.
// After a failure it does nothing more, and every wait returns that failure.
type Queue interface {
	// Allocate returns memory that holds anything, until Free or Close.
	Allocate(bytes int) Address
	// Free first waits for the queue.
	Free(memory ...Address)
	Copy(to, from Address, bytes int)
	Upload(to Address, pinned []byte)
	Download(pinned []byte, from Address)
	Zero(at Address, bytes int)
	Launch(kernel string, blocks, threads int, arguments ...uint64)
	// Mark notes the queue's present end under a number below RingBuffers.
	Mark(number int)
	WaitForMark(number int) error
	Wait() error
	Close()
}

// View returns memory as values of a type that a kernel also declares.
func View[T any](memory []byte) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(value)))
}

// Bytes is the reverse of View.
func Bytes[T any](values []T) []byte {
	var value T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(value)))
}

// DivideUp returns how many groups of a size hold n items.
func DivideUp(n, size int) int { return (n + size - 1) / size }
