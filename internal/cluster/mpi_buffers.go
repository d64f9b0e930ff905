//go:build cgo

package cluster

import "sync"

// The sizes of buffers, and so of fragments. A message of the exchange fits a long one.
const (
	shortFragment = 4 << 10
	longFragment  = 640 << 10
)

// bufferPool lends the only memory that MPI sees. With RDMA a buffer stays registered
// with the network card after its transfer, until the library sees it unmapped. Go
// gives pages back by system calls that no library sees, and the card would go on using
// the old ones. So buffers come from MPI_Alloc_mem, as needed, and last for the job.
type bufferPool struct {
	size   int
	unmade int // how many more the poller may allocate

	mutex sync.Mutex
	free  [][]byte
}

func newBufferPool(tag Tag) *bufferPool {
	if tag == tagControl || tag == TagSplits { // rank 0 says little, to many at once
		return &bufferPool{size: shortFragment, unmade: 64}
	}
	return &bufferPool{size: longFragment, unmade: 8}
}

// reuse returns nil unless a buffer is free.
func (p *bufferPool) reuse() (buffer []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if last := len(p.free) - 1; last >= 0 {
		buffer, p.free = p.free[last], p.free[:last]
	}
	return buffer
}

// get returns nil while all buffers are in use. Only the poller may call it.
func (p *bufferPool) get() ([]byte, error) {
	if buffer := p.reuse(); buffer != nil || p.unmade == 0 {
		return buffer, nil
	}
	p.unmade--
	return allocate[byte](p.size)
}

func (p *bufferPool) put(buffer []byte) {
	if buffer == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.free = append(p.free, buffer[:p.size])
}
