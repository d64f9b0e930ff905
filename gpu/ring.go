package gpu

const (
	ringBuffers = 2
	// Pinning is slow, and a larger buffer fills the bus little better.
	largestRingBuffer  = 2 << 20
	smallestRingBuffer = 4 << 10
)

// ring is a few pinned buffers, of which the host fills one while the others
// travel to the device.
type ring struct {
	queue
	pinned  []byte
	current int
}

// ringBytes returns the size of a ring within a limit on host memory.
func ringBytes(limit int64) int {
	size := largestRingBuffer
	for size > smallestRingBuffer && int64(ringBuffers*size) > limit {
		size /= 2
	}
	return ringBuffers * size
}

// buffer returns the buffer that the host may fill.
func (r *ring) buffer() []byte {
	size := len(r.pinned) / ringBuffers
	return r.pinned[r.current*size:][:size:size]
}

// send starts to copy the first n bytes of the buffer, and moves on to the next.
func (r *ring) send(to address, n int) error {
	if n == 0 {
		return nil
	}
	r.upload(to, r.buffer()[:n])
	r.mark(r.current)
	r.current = (r.current + 1) % ringBuffers
	return r.waitForMark(r.current)
}

// receive passes n bytes of the device's memory to use, in chunks; use returns
// how many bytes it took, and gets the rest again. The buffer must be empty.
func (r *ring) receive(from address, n int, use func(chunk []byte) (int, error)) error {
	for n > 0 {
		chunk := r.pinned[:min(n, len(r.pinned))]
		r.download(chunk, from)
		if err := r.wait(); err != nil {
			return err
		}
		taken, err := use(chunk)
		if err != nil {
			return err
		}
		from, n = from+address(taken), n-taken
	}
	return nil
}
