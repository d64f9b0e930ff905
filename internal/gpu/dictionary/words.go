package dictionary

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// These mirror kernels/words.cuh.
const (
	wordBytes  = 16
	chunkBytes = 8
	keyChunks  = keyBytes / chunkBytes
	mostWords  = 1 << 30
)

// wordList is the words of every token, on the device. A word may be in it many times.
type wordList struct {
	mutex         sync.Mutex
	list, letters vector
	longer        []int // by their number of chunks, how many words are longer than a key
}

func (w *wordList) count() int { return w.list.size / wordBytes }

// folded is the words that a worker has not yet added to the list.
type folded struct {
	list, letters []byte
	token         uint32
	add           func(word []byte)
	_             cpu.CacheLinePad
}

func newFolded() *folded {
	f := new(folded)
	f.add = func(word []byte) {
		f.list = binary.LittleEndian.AppendUint64(f.list, uint64(len(f.letters)))
		f.list = binary.LittleEndian.AppendUint64(f.list, uint64(len(word))|uint64(f.token)<<32)
		f.letters = append(append(f.letters, word...), "       "[:-len(word)&(chunkBytes-1)]...)
	}
	return f
}

// take moves a worker's words to the device.
func (w *wordList) take(s *stream, f *folded) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	fields := cuda.View[uint64](f.list)
	for k := 0; k < len(fields); k += 2 {
		fields[k] += uint64(w.letters.size)
		if chunks := cuda.DivideUp(int(uint32(fields[k+1])), chunkBytes); chunks > keyChunks {
			w.longer = append(w.longer, make([]int, max(chunks+1-len(w.longer), 0))...)
			w.longer[chunks]++
		}
	}
	w.list.append(s, f.list)
	w.letters.append(s, f.letters)
	f.list, f.letters = f.list[:0], f.letters[:0]
}

// foldTokens lists the words of the table's tokens. The sink finds those of all but the plain ones.
func (d *Dictionary) foldTokens(sink Sink) (*wordList, error) {
	defer d.time("fold")()
	s, w := d.main, &wordList{longer: make([]int, keyChunks+1)}
	w.list.reserve(s, d.usedSlots*wordBytes)
	w.letters.reserve(s, d.usedSlots*keyBytes)
	others := records{words: s.Allocate(d.usedSlots * wordBytes), counts: s.Allocate(8 * d.usedSlots), length: 1}
	defer s.Free(others.words, others.counts)
	s.each("listTokens", d.slots, d.table, uint64(d.slots), d.longTokens.start, flag(d.options.FoldAll),
		w.list.start, w.letters.start, others.words, others.counts, d.status)
	plain := s.read(d.status + plainTokensField)
	w.list.size, w.letters.size = plain*wordBytes, plain*keyBytes
	others.count = s.read(d.status + otherTokensField)

	byWorker := make([]*folded, d.options.Workers)
	for worker := range byWorker {
		byWorker[worker] = newFolded()
	}
	err := d.visit(others, func(worker int, r *Record) {
		f := byWorker[worker]
		f.token = r.tag
		sink.Fold(worker, r.Text, r.Count, f.add)
		if len(f.list)+len(f.letters) >= len(s.pinned) {
			w.take(s, f)
		}
	}, nil)
	for _, f := range byWorker {
		w.take(s, f)
	}
	if w.count() >= mostWords {
		return w, errors.New("the GPU cannot sort 2³⁰ words at once; use --gpu=off")
	}
	return w, err
}

// ranking numbers the different words in the order of their bytes.
type ranking struct {
	count             int
	spellings, counts address // by rank
	rankOf            address // by place in the wordList
}

// rank sorts the words chunk by chunk, from the last. With the shortest words first, those
// that have a chunk are always at the end, so a long word costs the others nothing.
func (d *Dictionary) rank(w *wordList) ranking {
	defer d.time("rank the words")()
	s, count := newSorter(d.main, w.count()), w.count()
	defer s.release()
	words, letters, order := w.list.start, w.letters.start, s.values
	s.each("keysOfSizes", count, words, uint64(count), s.keys, order)
	s.sortValues(0, count, 0, bits.Len(uint(len(w.longer))))
	first := count
	for chunks := len(w.longer) - 1; chunks > 0; chunks-- {
		first -= w.longer[chunks]
		if chunks <= keyChunks {
			first = 0
		}
		s.each("keysOfLetters", count-first, words, letters, order+address(4*first), uint64(count-first),
			uint64(chunks-1), s.keys)
		s.sortValues(first, count-first, 0, 64)
	}

	isNew := s.keys
	s.each("markNewWords", count, words, letters, order, uint64(count), isNew)
	r := ranking{count: s.total(isNew, count), rankOf: s.Allocate(4 * count)}
	r.spellings, r.counts = s.Allocate(r.count*wordBytes), s.allocateZeros(8*r.count)
	s.each("rankWords", count, words, letters, order, uint64(count), isNew, d.table, r.rankOf, r.spellings, r.counts)
	return r
}

// takeRanks replaces the sequence of tokens by one of count ranks.
func (d *Dictionary) takeRanks(w *wordList, r ranking) (ranks address, count int) {
	s, tokens := d.main, d.sequence.size/4
	meanings := s.allocateZeros(8 * d.slots)
	s.each("findMeanings", w.count(), w.list.start, uint64(w.count()), meanings)
	count = s.measure("writeRanks", tokens, d.sequence.start, meanings, r.rankOf)
	ranks = s.Allocate(4 * count)
	s.place("writeRanks", tokens, ranks, d.sequence.start, meanings, r.rankOf)
	s.each("markBorrowed", count, ranks, uint64(count))
	s.Free(meanings)
	d.sequence.release(s)
	return ranks, count
}
