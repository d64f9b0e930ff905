package count

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/sortpartition"
)

const (
	fewestSorted = 1 << 9
	mostSorted   = 1 << 17
	// arenaPerWord is the room that a word and its count are given on average.
	arenaPerWord  = 24
	memoryPerWord = arenaPerWord + 2*16
	// A reference to a word is its offset in the arena, above its length.
	lengthBits = 32
)

// sorter makes sorted runs of counts. The counter has already brought nearly all
// equal words together, so Task.Emit would hash them again for nothing.
type sorter struct {
	budget  *memory.Budget
	run     *engine.RunWriter
	arena   []byte // each word, then its count
	entries []sortpartition.Entry
	value   [amountSize]byte
}

func newSorter(t *engine.Task) *sorter { return &sorter{budget: t.Memory(), run: t.NewRun()} }

func (s *sorter) add(word []byte, n uint64) {
	if size := len(word) + amountSize; 2*len(s.entries) == cap(s.entries) || len(s.arena)+size > cap(s.arena) {
		s.makeRoom(size)
	}
	start := len(s.arena)
	s.arena = AppendAmount(append(s.arena, word...), n)
	window := sortpartition.KeyWindow(word)
	s.entries = append(s.entries, sortpartition.Entry{Window: window, Ref: uint64(start)<<lengthBits | uint64(len(word))})
}

// makeRoom grows the buffers, up to a third of the budget, or else empties them.
func (s *sorter) makeRoom(size int) {
	limit := max(min(mostSorted, int(s.budget.Limit()/3/memoryPerWord)), fewestSorted)
	words := min(max(32*cap(s.entries)/2, fewestSorted), limit)
	if words == cap(s.entries)/2 {
		if s.flush(); size <= cap(s.arena) {
			return
		}
	}
	arena := append(memory.Alloc[byte](s.budget, max(words*arenaPerWord, len(s.arena)+size))[:0], s.arena...)
	entries := append(memory.Alloc[sortpartition.Entry](s.budget, 2*words)[:0], s.entries...)
	s.close()
	s.arena, s.entries = arena, entries
}

func (s *sorter) word(ref uint64) []byte { return s.arena[ref>>lengthBits:][:uint32(ref)] }

func (s *sorter) count(ref uint64) uint64 {
	return Amount(s.arena[ref>>lengthBits+uint64(uint32(ref)):])
}

func (s *sorter) flush() {
	entries := s.entries
	sortpartition.Sort(entries, entries[len(entries):2*len(entries)], s.word)
	var word []byte
	var total uint64
	for batch := range slices.Chunk(entries, 64) {
		// The windows have served. Reading the counts into them, in a loop of its
		// own, lets the cache misses overlap.
		for i := range batch {
			batch[i].Window = s.count(batch[i].Ref)
		}
		for _, entry := range batch {
			if next := s.word(entry.Ref); !bytes.Equal(next, word) {
				s.write(word, total)
				word, total = next, 0
			}
			total += entry.Window
		}
	}
	s.write(word, total)
	s.run.Close()
	s.arena, s.entries = s.arena[:0], s.entries[:0]
}

func (s *sorter) write(word []byte, total uint64) {
	if total > 0 {
		binary.LittleEndian.PutUint64(s.value[:], total)
		s.run.Add(word, s.value[:])
	}
}

func (s *sorter) close() {
	memory.Free(s.budget, s.arena)
	memory.Free(s.budget, s.entries)
}
