package runs

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// indexCost is about what describing one block takes on the Go heap.
const indexCost = 384

// Store holds one rank's blocks: in memory while its budget lasts, and then in
// a spill file. It is safe for concurrent use.
type Store struct {
	budget  *memory.Budget
	pages   *memory.Pool
	spill   spillFile
	buffers sync.Pool // of *[]byte, for frames

	mutex sync.Mutex
	large map[*block]struct{} // blocks with a mapping of their own

	// plainBlocks counts down the blocks to spill as they are, after one that
	// was not worth the time to compress.
	plainBlocks atomic.Int64
}

// NewStore returns a store that keeps up to limit bytes in memory. It calls
// create, once, when it first needs a spill file.
func NewStore(limit int64, create func() (SpillFile, error)) *Store {
	budget := memory.NewBudget(limit)
	return &Store{
		budget:  budget,
		pages:   memory.NewPool(budget, blockSize),
		spill:   spillFile{open: sync.OnceValues(create)},
		buffers: sync.Pool{New: func() any { return new([]byte) }},
		large:   map[*block]struct{}{},
	}
}

// LenderOf returns a lender of the store's memory. The store spills the sooner for it.
func LenderOf(s *Store) *memory.Lender { return memory.NewLender(s.budget) }

// SpilledBytes returns how much has been written to the spill file.
func (s *Store) SpilledBytes() int64 { return s.spill.size.Load() }

// Close frees all that the store holds. Nothing may use its runs afterwards.
func (s *Store) Close() {
	for b := range s.large {
		memory.Free(s.budget, b.data)
	}
	s.pages.Close()
	s.spill.close()
}

// block is immutable, and shared by the runs that are cut from one another.
type block struct {
	store  *Store
	data   []byte // nil if spilled
	offset int64  // of its frame in the spill file
	stored int32
	users  atomic.Int32
}

// put keeps a copy of data.
func (s *Store) put(data []byte) (*block, error) {
	b := &block{store: s}
	b.users.Store(1)
	s.budget.Charge(indexCost)
	if b.data = s.allocate(b, len(data)); b.data != nil {
		copy(b.data, data)
		return b, nil
	}
	buffer := s.buffers.Get().(*[]byte)
	defer s.recycle(buffer)
	coding := Plain
	if s.plainBlocks.Add(-1) < 0 {
		coding = spillCoded
	}
	*buffer = appendFrame((*buffer)[:0], data, coding)
	if coding != Plain && len(*buffer) > len(data)-len(data)/8 {
		s.plainBlocks.Store(63)
	}
	var err error
	b.offset, err = s.spill.append(*buffer)
	b.stored = int32(len(*buffer))
	return b, err
}

func (s *Store) allocate(b *block, size int) []byte {
	switch {
	case size > blockSize:
		data := memory.TryAlloc[byte](s.budget, size)
		if data != nil {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.large[b] = struct{}{}
		}
		return data
	case size >= blockSize/2:
		if page := s.pages.Get(); page != nil {
			return page[:size]
		}
	case s.budget.Available() >= heapCost(size):
		s.budget.Charge(heapCost(size))
		return make([]byte, size)
	}
	return nil
}

// heapCost allows for the garbage that Go's collector lets pile up.
func heapCost(size int) int64 { return 2 * int64(size) }

func (s *Store) recycle(buffer *[]byte) {
	if cap(*buffer) <= 2*blockSize {
		s.buffers.Put(buffer)
	}
}

// load returns the block's bytes. A spilled block is read into *buffer.
func (b *block) load(buffer *[]byte) ([]byte, error) {
	if b.data != nil {
		return b.data, nil
	}
	s := b.store
	frame := s.buffers.Get().(*[]byte)
	defer s.recycle(frame)
	*frame = slices.Grow((*frame)[:0], int(b.stored))[:b.stored]
	if err := s.spill.read(*frame, b.offset); err != nil {
		return nil, err
	}
	var data []byte
	spilled, _, err := cutFrame(*frame)
	if err == nil {
		data, err = spilled.block(buffer)
	}
	if err != nil {
		return nil, s.spill.failure("read", err)
	}
	if spilled.coding == Plain { // so still in the frame
		*frame, *buffer = *buffer, *frame
	}
	return data, nil
}

func (b *block) release() {
	if b.users.Add(-1) > 0 {
		return
	}
	s := b.store
	s.budget.Charge(-indexCost)
	switch size := len(b.data); {
	case b.data == nil:
		s.spill.discard(b.offset, int64(b.stored))
	case size > blockSize:
		s.mutex.Lock()
		delete(s.large, b)
		s.mutex.Unlock()
		memory.Free(s.budget, b.data)
	case size >= blockSize/2:
		s.pages.Put(b.data)
	default:
		s.budget.Charge(-heapCost(size))
	}
	b.data = nil
}
