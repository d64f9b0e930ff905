package dictionary

import (
	_ "embed"
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

type address = cuda.Address

//go:embed kernels/count.ptx
var countPTX string

// stream is a queue for the kernels of count.cu, with a window of memory on either side
// of the bus. After a failure it reads zeros, until a wait reports it.
type stream struct {
	cuda.Queue
	window address
	pinned []byte
	blocks int    // enough to fill the device
	sums   vector // for scan
	strips vector // for measure and place
	batch  vector // for a feed; it starts with a margin
	pages  vector // for a feed
}

func newStream(d *cuda.Device, windowBytes, pinnedBytes int) (*stream, error) {
	const blocksPerProcessor = 32
	q, window, pinned, err := d.NewQueue(countPTX, windowBytes, pinnedBytes)
	if err != nil {
		return nil, err
	}
	return &stream{Queue: q, window: window, pinned: pinned, blocks: blocksPerProcessor * d.Processors}, nil
}

const blockThreads = 256

// each launches a kernel that shares so many items among its threads.
func (s *stream) each(kernel string, items int, arguments ...uint64) {
	if items > 0 {
		s.Launch(kernel, min(cuda.DivideUp(items, blockThreads), s.blocks), blockThreads, arguments...)
	}
}

// read waits for a number on the device.
func (s *stream) read(at address) int {
	s.Download(s.pinned[:8], at)
	if s.Wait() != nil {
		return 0
	}
	return int(binary.LittleEndian.Uint64(s.pinned))
}

// write copies any memory to the device.
func (s *stream) write(to address, data []byte) {
	for len(data) > 0 && s.Wait() == nil {
		n := copy(s.pinned, data)
		s.Upload(to, s.pinned[:n])
		to, data = to+address(n), data[n:]
	}
}

// put returns new memory on the device that holds data.
func (s *stream) put(data []byte) address {
	at := s.Allocate(len(data))
	s.write(at, data)
	return at
}

func (s *stream) allocateZeros(bytes int) address {
	at := s.Allocate(bytes)
	s.Zero(at, max(bytes, 1))
	return at
}

// vector is memory on the device that can grow.
type vector struct {
	start          address
	size, capacity int // in bytes
}

func (v *vector) end() address { return v.start + address(v.size) }

// reserve makes room for more bytes, and may move the vector.
func (v *vector) reserve(q cuda.Queue, more int) {
	if v.size+more <= v.capacity {
		return
	}
	v.capacity = max(v.size+more, v.capacity+v.capacity/2)
	moved := q.Allocate(v.capacity)
	if v.size > 0 {
		q.Copy(moved, v.start, v.size)
	}
	q.Free(v.start)
	v.start = moved
}

func (v *vector) append(s *stream, data []byte) {
	v.reserve(s, len(data))
	s.write(v.end(), data)
	v.size += len(data)
}

func (v *vector) release(q cuda.Queue) {
	q.Free(v.start)
	*v = vector{}
}

func flag(isSet bool) uint64 {
	if isSet {
		return 1
	}
	return 0
}
