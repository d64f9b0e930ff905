package memory

import "sync"

// Pool hands out buffers of one size, cut from large mappings that it keeps
// until Close, so that a reused buffer costs no page faults. It is safe for
// concurrent use.
type Pool struct {
	budget *Budget
	size   int

	mutex   sync.Mutex
	regions [][]byte
	free    [][]byte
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

// grow adds a region if the budget allows. It lets go of the mutex meanwhile.
func (p *Pool) grow() {
	// Regions start small so that a small job touches no huge page.
	size := min(p.size<<min(len(p.regions), 16), hugePage, int(p.budget.Available()/2))
	region := func() []byte {
		p.mutex.Unlock()
		defer p.mutex.Lock()
		region := TryAlloc[byte](p.budget, max(size/p.size, 1)*p.size)
		if region != nil {
			region[0] = 0 // threads that first touched a huge page together would each clear one
		}
		return region
	}()
	if region != nil {
		p.regions = append(p.regions, region)
	}
	for end := len(region); end > 0; end -= p.size {
		p.free = append(p.free, region[end-p.size:end:end])
	}
}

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
	p.regions, p.free = nil, nil
}
