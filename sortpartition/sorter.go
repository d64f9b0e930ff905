package sortpartition

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
)

// In the arena a record has a header of two 32-bit lengths, key and value.
const (
	arenaHeader  = 8
	superseded   = 1 << 31 // in the key's length: the record has moved on
	firstArena   = 16 << 10
	firstRecords = 512
	largestArena = 2 << 30
	// sortingArena is the size at which records that are not combined are sorted:
	// small enough to stay near the processor. It grows as the runs pile up.
	sortingArena = 8 << 20
)

// Sorter takes records in any order and makes sorted runs of them. With a
// Combine it keeps one record for each key. It belongs to one goroutine.
type Sorter struct {
	writer  *runs.Writer
	budget  *Budget
	combine Combine

	arena   []byte
	entries []runs.Entry // room to sort: two for each record that may be held
	slots   []uint64     // with combine: the hash's top half, then the offset plus 1
	shift   uint         // turns a hash into its slot
	waiting queue
	records int
	made    Runs
	flushes int
	// unhashed says that AddRare has been called, so that keys may repeat in the arena.
	unhashed bool
	err      error
}

// NewSorter returns a sorter that grows while the budget allows. It takes
// an eighth of the budget even if others have spent it all.
func NewSorter(store *Store, budget *Budget, combine Combine) *Sorter {
	return &Sorter{writer: runs.NewWriter(store), budget: budget, combine: combine, shift: 64}
}

// Add copies a record. Err and TakeRuns report failures.
func (s *Sorter) Add(key, value []byte) {
	if s.combine == nil {
		s.AddRare(key, value)
		return
	}
	if hash := xxh3.Hash(key) >> 32 << 32; len(s.arena) < cachedArena || !s.enqueue(hash, key, value) {
		s.fold(hash, key, value)
	}
}

// AddRare is Add for a key that seldom comes again. It spares the search for the
// key, and leaves the combining until the records have been sorted.
func (s *Sorter) AddRare(key, value []byte) {
	s.unhashed = true
	if s.hasRoom(len(key)+len(value)) || s.makeRoom(len(key)+len(value)) {
		s.append(key, nil, value)
	}
}

func (s *Sorter) fold(hash uint64, key, value []byte) {
	for at := int(hash >> s.shift); at < len(s.slots) && s.slots[at] != 0; at = (at + 1) & (len(s.slots) - 1) {
		if slot := s.slots[at]; slot>>32<<32 == hash {
			if held, total := s.record(uint64(uint32(slot) - 1)); bytes.Equal(held, key) {
				if sum := s.combine(key, total, value); len(sum) != len(total) {
					s.move(at, key, sum)
				} else if len(sum) > 0 && &sum[0] != &total[0] {
					copy(total, sum)
				}
				return
			}
		}
	}
	s.insert(hash, key, value)
}

// AddPlaced is Add, for a sorter that does not combine, with place appended
// to the key in eight bytes.
func (s *Sorter) AddPlaced(key []byte, place uint64, value []byte) {
	var suffix [8]byte
	binary.BigEndian.PutUint64(suffix[:], place)
	if size := len(key) + len(suffix) + len(value); s.hasRoom(size) || s.makeRoom(size) {
		s.append(key, &suffix, value)
	}
}

func (s *Sorter) insert(hash uint64, key, value []byte) {
	if s.hasRoom(len(key)+len(value)) || s.makeRoom(len(key)+len(value)) {
		s.link(hash | uint64(len(s.arena)+1))
		s.append(key, nil, value)
	}
}

func (s *Sorter) link(slot uint64) {
	at := int(slot >> s.shift)
	for s.slots[at] != 0 {
		at = (at + 1) & (len(s.slots) - 1)
	}
	s.slots[at] = slot
}

// move gives the record in a slot a value of another length.
func (s *Sorter) move(at int, key, value []byte) {
	hash, offset := s.slots[at]>>32<<32, uint32(s.slots[at])-1
	binary.LittleEndian.PutUint32(s.arena[offset:], uint32(len(key))|superseded)
	if needed := len(s.arena) + arenaHeader + len(key) + len(value); needed > cap(s.arena) {
		value = bytes.Clone(value) // it may lie in the arena, which is about to change
		if !s.growArena(needed) {
			s.flush()
			s.insert(hash, key, value)
			return
		}
	}
	s.slots[at] = hash | uint64(len(s.arena)+1)
	s.append(key, nil, value)
	s.records--
}

func (s *Sorter) append(key []byte, suffix *[8]byte, value []byte) {
	start := len(s.arena)
	arena := append(s.arena[:start+arenaHeader], key...)
	if suffix != nil {
		arena = append(arena, suffix[:]...)
	}
	binary.LittleEndian.PutUint64(arena[start:], uint64(len(arena)-start-arenaHeader)|uint64(len(value))<<32)
	s.arena = append(arena, value...)
	s.records++
}

func (s *Sorter) record(offset uint64) (key, value []byte) {
	header := binary.LittleEndian.Uint64(s.arena[offset:])
	start := offset + arenaHeader
	middle := start + header&(superseded-1)
	end := middle + header>>32
	return s.arena[start:middle], s.arena[middle:end:end]
}

func (s *Sorter) hasRoom(size int) bool {
	return 2*s.records < len(s.entries) && len(s.arena)+arenaHeader+size <= cap(s.arena)
}

// makeRoom grows what is full, or else flushes.
func (s *Sorter) makeRoom(size int) bool {
	if size > runs.LargestRecord && s.err == nil {
		s.err = runs.TooLarge(size)
	}
	for s.err == nil && !s.hasRoom(size) {
		var grown bool
		if 2*s.records >= len(s.entries) {
			grown = s.growIndex()
		} else {
			grown = s.growArena(len(s.arena) + arenaHeader + size)
		}
		if !grown {
			s.flush()
		}
	}
	return s.err == nil
}

// mayTake reports whether the sorter can hold size more bytes.
func (s *Sorter) mayTake(size int) bool {
	held := cap(s.arena) + 16*len(s.entries) + 8*len(s.slots)
	return s.records == 0 || int64(size) <= s.budget.Available() || int64(held+size) <= s.budget.Limit()/8
}

func (s *Sorter) growArena(needed int) bool {
	size, limit := max(2*cap(s.arena), needed, firstArena), largestArena
	if s.combine == nil || s.unhashed {
		limit = min(sortingArena<<min(s.flushes/16, 8), limit)
	}
	if s.records > 0 && size > limit || !s.mayTake(size) {
		return false
	}
	arena := memory.Alloc[byte](s.budget, size)
	arena = arena[:copy(arena, s.arena)]
	memory.Free(s.budget, s.arena)
	s.arena = arena
	return true
}

func (s *Sorter) growIndex() bool {
	size := max(2*len(s.entries), 2*firstRecords)
	if !s.mayTake(16 * size) { // entries hold nothing between flushes, so only slots are held twice
		return false
	}
	memory.Free(s.budget, s.entries)
	s.entries = memory.Alloc[runs.Entry](s.budget, size)
	if s.combine != nil {
		old := s.slots
		s.slots, s.shift = memory.Alloc[uint64](s.budget, size), uint(64-bits.TrailingZeros(uint(size)))
		for _, slot := range old {
			if slot != 0 {
				s.link(slot)
			}
		}
		memory.Free(s.budget, old)
	}
	return true
}

func (s *Sorter) flush() {
	if s.records == 0 || s.err != nil {
		return
	}
	entries := s.entries[:0]
	for offset := uint64(0); offset < uint64(len(s.arena)); {
		key, value := s.record(offset)
		if binary.LittleEndian.Uint32(s.arena[offset:])&superseded == 0 {
			entries = append(entries, runs.Entry{Window: runs.KeyWindow(key), Ref: offset})
		}
		offset += uint64(arenaHeader + len(key) + len(value))
	}
	runs.Sort(entries, s.entries[len(entries):], func(offset uint64) []byte {
		key, _ := s.record(offset)
		return key
	})
	s.write(entries)
	var run Run
	run, s.err = s.writer.Finish()
	s.made = append(s.made, run)
	s.arena, s.records = s.arena[:0], 0
	s.flushes++
	clear(s.slots)
}

// write asks for each record well before it copies it, so that cache misses overlap.
func (s *Sorter) write(entries []runs.Entry) {
	const ahead = 12
	mayRepeat := s.unhashed && s.combine != nil
	key, total := s.record(entries[0].Ref)
	for i := 1; i < len(entries); i++ {
		if i+ahead < len(entries) {
			runs.Prefetch(s.arena, int(entries[i+ahead].Ref))
		}
		next, value := s.record(entries[i].Ref)
		if mayRepeat && bytes.Equal(next, key) {
			total = s.combine(key, total, value)
			continue
		}
		s.writer.Add(key, total)
		key, total = next, value
	}
	s.writer.Add(key, total)
}

// Err returns the first failure so far.
func (s *Sorter) Err() error { return s.err }

// TakeRuns flushes, and returns the runs made since it was last called.
func (s *Sorter) TakeRuns() (Runs, error) {
	s.foldWaiting()
	s.flush()
	made := s.made
	s.made = nil
	return made, s.err
}

// Close frees the sorter's memory.
func (s *Sorter) Close() {
	memory.Free(s.budget, s.arena)
	memory.Free(s.budget, s.entries)
	memory.Free(s.budget, s.slots)
	s.arena, s.entries, s.slots, s.records = nil, nil, nil, 0
}
