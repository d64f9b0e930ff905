package memory

import "sync"

// Pool hands out buffers of one size, cut from large mappings that it keeps
// until Close, so that a reused buffer costs no page faults. It is safe for
// concurrent use.
type Pool struct {
	budget *Budget
	size   int

	mutex     sync.Mutex
	regions   [][]byte
	free      [][]byte
	untouched []byte // the end of the last region
}

// NewPool returns a pool of buffers of size bytes.
func NewPool(budget *Budget, size int) *Pool { return &Pool{budget: budget, size: size} }

// Size returns the size of the pool's buffers.
func (p *Pool) Size() int { return p.size }

// Get returns a buffer that may hold old bytes, or nil if the budget is spent.
func (p *Pool) Get() []byte {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.free) == 0 {
		p.grow()
	}
	if len(p.free) == 0 {
		return nil
	}
	buffer := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	noteLent(p, buffer)
	return buffer
}

// grow frees up to a huge page of buffers, if the budget allows. It lets go of the mutex meanwhile.
func (p *Pool) grow() {
	if len(p.untouched) == 0 {
		p.untouched = TryAlloc[byte](p.budget, p.nextRegionSize())
		if p.untouched == nil {
			return
		}
		p.regions = append(p.regions, p.untouched)
	}
	piece := p.untouched[:min(len(p.untouched), p.wholeBuffers(hugePage))]
	p.untouched = p.untouched[len(piece):]
	p.mutex.Unlock()
	piece[0] = 0 // threads that first touched a huge page together would each clear one
	p.mutex.Lock()
	for end := len(piece); end > 0; end -= p.size {
		p.free = append(p.free, piece[end-p.size:end:end])
	}
}

// nextRegionSize starts small, so that a small job touches no huge page. It ends large,
// since making a mapping waits for the page faults of the other threads.
func (p *Pool) nextRegionSize() int {
	const mostHugePages = 32
	left := int(p.budget.Available())
	if pages := min(len(p.regions)-6, left/32/hugePage, mostHugePages); pages > 1 {
		return p.wholeBuffers(pages * hugePage)
	}
	return p.wholeBuffers(min(p.size<<min(len(p.regions), 16), hugePage, left/2))
}

func (p *Pool) wholeBuffers(bytes int) int { return max(bytes/p.size, 1) * p.size }

// Put takes back a buffer from Get.
func (p *Pool) Put(buffer []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	noteReturned(p, buffer)
	p.free = append(p.free, buffer[:p.size])
}

// Close frees every buffer, also those that were not put back.
func (p *Pool) Close() {
	for _, region := range p.regions {
		Free(p.budget, region)
	}
	p.regions, p.free, p.untouched = nil, nil, nil
}
