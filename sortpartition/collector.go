package sortpartition

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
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

// Collector takes records in any order and makes sorted runs of them. With a
// Combine it keeps one record for each key. It belongs to one goroutine.
type Collector struct {
	writer  *Writer
	budget  *memory.Budget
	combine Combine

	arena   []byte
	entries []Entry  // room to sort: two for each record that may be held
	slots   []uint64 // with combine: the hash's top half, then the offset plus 1
	shift   uint     // turns a hash into its slot
	waiting queue
	records int
	runs    []Run
	flushes int
	err     error
}

// NewCollector returns a collector that grows while the budget allows. It takes
// an eighth of the budget even if others have spent it all.
func (s *Store) NewCollector(budget *memory.Budget, combine Combine) *Collector {
	return &Collector{writer: s.NewWriter(), budget: budget, combine: combine, shift: 64}
}

// Add copies a record. Err and TakeRuns report failures.
func (c *Collector) Add(key, value []byte) {
	if c.combine == nil {
		if c.hasRoom(len(key)+len(value)) || c.makeRoom(len(key)+len(value)) {
			c.append(key, nil, value)
		}
		return
	}
	if hash := xxh3.Hash(key) >> 32 << 32; len(c.arena) < cachedArena || !c.enqueue(hash, key, value) {
		c.fold(hash, key, value)
	}
}

func (c *Collector) fold(hash uint64, key, value []byte) {
	for at := int(hash >> c.shift); at < len(c.slots) && c.slots[at] != 0; at = (at + 1) & (len(c.slots) - 1) {
		if slot := c.slots[at]; slot>>32<<32 == hash {
			if held, total := c.record(uint64(uint32(slot) - 1)); bytes.Equal(held, key) {
				if sum := c.combine(key, total, value); len(sum) != len(total) {
					c.move(at, key, sum)
				} else if len(sum) > 0 && &sum[0] != &total[0] {
					copy(total, sum)
				}
				return
			}
		}
	}
	c.insert(hash, key, value)
}

// AddPlaced is Add, for a collector that does not combine, with place appended
// to the key in eight bytes.
func (c *Collector) AddPlaced(key []byte, place uint64, value []byte) {
	var suffix [8]byte
	binary.BigEndian.PutUint64(suffix[:], place)
	if size := len(key) + len(suffix) + len(value); c.hasRoom(size) || c.makeRoom(size) {
		c.append(key, &suffix, value)
	}
}

func (c *Collector) insert(hash uint64, key, value []byte) {
	if c.hasRoom(len(key)+len(value)) || c.makeRoom(len(key)+len(value)) {
		c.link(hash | uint64(len(c.arena)+1))
		c.append(key, nil, value)
	}
}

func (c *Collector) link(slot uint64) {
	at := int(slot >> c.shift)
	for c.slots[at] != 0 {
		at = (at + 1) & (len(c.slots) - 1)
	}
	c.slots[at] = slot
}

// move gives the record in a slot a value of another length.
func (c *Collector) move(at int, key, value []byte) {
	hash, offset := c.slots[at]>>32<<32, uint32(c.slots[at])-1
	binary.LittleEndian.PutUint32(c.arena[offset:], uint32(len(key))|superseded)
	if needed := len(c.arena) + arenaHeader + len(key) + len(value); needed > cap(c.arena) {
		value = bytes.Clone(value) // it may lie in the arena, which is about to change
		if !c.growArena(needed) {
			c.flush()
			c.insert(hash, key, value)
			return
		}
	}
	c.slots[at] = hash | uint64(len(c.arena)+1)
	c.append(key, nil, value)
	c.records--
}

func (c *Collector) append(key []byte, suffix *[8]byte, value []byte) {
	start := len(c.arena)
	arena := append(c.arena[:start+arenaHeader], key...)
	if suffix != nil {
		arena = append(arena, suffix[:]...)
	}
	binary.LittleEndian.PutUint64(arena[start:], uint64(len(arena)-start-arenaHeader)|uint64(len(value))<<32)
	c.arena = append(arena, value...)
	c.records++
}

func (c *Collector) record(offset uint64) (key, value []byte) {
	header := binary.LittleEndian.Uint64(c.arena[offset:])
	start := offset + arenaHeader
	middle := start + header&(superseded-1)
	end := middle + header>>32
	return c.arena[start:middle], c.arena[middle:end:end]
}

func (c *Collector) hasRoom(size int) bool {
	return 2*c.records < len(c.entries) && len(c.arena)+arenaHeader+size <= cap(c.arena)
}

// makeRoom grows what is full, or else flushes.
func (c *Collector) makeRoom(size int) bool {
	if size > LargestRecord && c.err == nil {
		c.err = tooLarge(size)
	}
	for c.err == nil && !c.hasRoom(size) {
		var grown bool
		if 2*c.records >= len(c.entries) {
			grown = c.growIndex()
		} else {
			grown = c.growArena(len(c.arena) + arenaHeader + size)
		}
		if !grown {
			c.flush()
		}
	}
	return c.err == nil
}

// mayTake reports whether the collector can hold size more bytes.
func (c *Collector) mayTake(size int) bool {
	held := cap(c.arena) + 16*len(c.entries) + 8*len(c.slots)
	return c.records == 0 || int64(size) <= c.budget.Available() || int64(held+size) <= c.budget.Limit()/8
}

func (c *Collector) growArena(needed int) bool {
	size, limit := max(2*cap(c.arena), needed, firstArena), largestArena
	if c.combine == nil {
		limit = min(sortingArena<<min(c.flushes/16, 8), limit)
	}
	if c.records > 0 && size > limit || !c.mayTake(size) {
		return false
	}
	arena := memory.Alloc[byte](c.budget, size)
	arena = arena[:copy(arena, c.arena)]
	memory.Free(c.budget, c.arena)
	c.arena = arena
	return true
}

func (c *Collector) growIndex() bool {
	size := max(2*len(c.entries), 2*firstRecords)
	if !c.mayTake(16 * size) { // entries hold nothing between flushes, so only slots are held twice
		return false
	}
	memory.Free(c.budget, c.entries)
	c.entries = memory.Alloc[Entry](c.budget, size)
	if c.combine != nil {
		old := c.slots
		c.slots, c.shift = memory.Alloc[uint64](c.budget, size), uint(64-bits.TrailingZeros(uint(size)))
		for _, slot := range old {
			if slot != 0 {
				c.link(slot)
			}
		}
		memory.Free(c.budget, old)
	}
	return true
}

func (c *Collector) flush() {
	if c.records == 0 || c.err != nil {
		return
	}
	entries := c.entries[:0]
	for offset := uint64(0); offset < uint64(len(c.arena)); {
		key, value := c.record(offset)
		if binary.LittleEndian.Uint32(c.arena[offset:])&superseded == 0 {
			entries = append(entries, Entry{KeyWindow(key), offset})
		}
		offset += uint64(arenaHeader + len(key) + len(value))
	}
	Sort(entries, c.entries[len(entries):], func(offset uint64) []byte {
		key, _ := c.record(offset)
		return key
	})
	c.write(entries)
	var run Run
	run, c.err = c.writer.Finish()
	c.runs = append(c.runs, run)
	c.arena, c.records = c.arena[:0], 0
	c.flushes++
	clear(c.slots)
}

// write asks for each record well before it copies it, so that cache misses overlap.
func (c *Collector) write(entries []Entry) {
	const ahead = 12
	for i, entry := range entries {
		if i+ahead < len(entries) {
			prefetchAt(c.arena, int(entries[i+ahead].Ref))
		}
		c.writer.Add(c.record(entry.Ref))
	}
}

// Err returns the first failure so far.
func (c *Collector) Err() error { return c.err }

// TakeRuns flushes, and returns the runs made since it was last called.
func (c *Collector) TakeRuns() ([]Run, error) {
	c.foldWaiting()
	c.flush()
	runs := c.runs
	c.runs = nil
	return runs, c.err
}

// Close frees the collector's memory.
func (c *Collector) Close() {
	memory.Free(c.budget, c.arena)
	memory.Free(c.budget, c.entries)
	memory.Free(c.budget, c.slots)
	c.arena, c.entries, c.slots, c.records = nil, nil, nil, 0
}
