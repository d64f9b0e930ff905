package cuda

const (
	RingBuffers = 2
	// Pinning is slow, and a larger buffer fills the bus little better.
	largestRingBuffer  = 2 << 20
	smallestRingBuffer = 4 << 10
)

// Ring is a few pinned buffers, of which the host fills one while the others
// travel to the device.
type Ring struct {
	Queue
	Pinned  []byte
	current int
}

// RingBytes returns the size of a ring within a limit on host memory.
func RingBytes(limit int64) int {
	size := largestRingBuffer
	for size > smallestRingBuffer && int64(RingBuffers*size) > limit {
		size /= 2
	}
	return RingBuffers * size
}

// Buffer returns the buffer that the host may fill.
func (r *Ring) Buffer() []byte {
	size := len(r.Pinned) / RingBuffers
	return r.Pinned[r.current*size:][:size:size]
}

// Send starts to copy the first n bytes of the buffer, and moves on to the next.
func (r *Ring) Send(to Address, n int) error {
	if n == 0 {
		return nil
	}
	r.Upload(to, r.Buffer()[:n])
	r.Mark(r.current)
	r.current = (r.current + 1) % RingBuffers
	return r.WaitForMark(r.current)
}
