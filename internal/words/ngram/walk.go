package ngram

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
)

// walk is one reading of a batch.
type walk struct {
	*Batch
	visit func(gram []byte, occurrences []Occurrence)
	gram  []byte // each word is followed by a space
	// unasked counts the occurrences, from the batch's last, whose spellings have not been prefetched.
	unasked int
}

// Each visits every n-gram of the batch, with its words joined by spaces. It can be
// called once, and visit must neither keep nor change its arguments.
func (b *Batch) Each(visit func(gram []byte, occurrences []Occurrence)) {
	var largest uint32
	for rank := 1; rank < len(b.bucketEnds) && b.packed > 0; rank++ {
		largest = max(largest, b.bucketEnds[rank]-b.bucketEnds[rank-1])
	}
	b.sorter.scratch = memory.Alloc[Occurrence](b.budget, int(largest))
	w := &walk{Batch: b, visit: visit, unasked: len(b.occurrences)}
	for rank := 1; rank < len(b.bucketEnds); rank++ {
		if bucket := b.occurrences[b.bucketEnds[rank-1]:b.bucketEnds[rank]]; len(bucket) > 0 {
			if b.packed > 0 {
				b.sorter.sort(bucket, b.placeBits)
			}
			w.extend(bucket, w.appendWord(0, uint32(rank)), 1, b.packed)
		}
	}
}

// appendWord puts a word and a space after the first size bytes of the n-gram.
func (w *walk) appendWord(size int, rank uint32) int {
	s := &w.spellings[rank]
	if s.size == longSpelling || size+int(unsafe.Sizeof(*s)) > len(w.gram) {
		return w.appendLong(size, s)
	}
	*(*spelling)(unsafe.Pointer(&w.gram[size])) = *s
	size += int(s.size)
	w.gram[size] = ' '
	return size + 1
}

func (w *walk) appendLong(size int, s *spelling) int {
	var word []byte
	if s.size == longSpelling {
		word = w.lexicon.Word(binary.LittleEndian.Uint32(s.letters[:]))
	} else {
		word = s.letters[:s.size]
	}
	gram := slices.Grow(append(append(w.gram[:size], word...), ' '), int(unsafe.Sizeof(*s)))
	w.gram = gram[:cap(gram)]
	return len(gram)
}

// extend is given the sorted occurrences of an n-gram of size bytes and length words.
// They still hold the ranks of unread more words.
func (w *walk) extend(occurrences []Occurrence, size, length, unread int) {
	if length >= w.lengths.Shortest() {
		w.visit(w.gram[:size-1], occurrences)
	}
	if length == w.lengths.Longest() {
		return
	}
	if unread == 0 {
		if len(occurrences) == 1 {
			w.finish(occurrences, size, length)
			return
		}
		unread = min(w.packed, w.lengths.Longest()-length)
		w.load(occurrences, length, unread)
	}
	shift, mask := (w.placeBits+uint(unread-1)*w.rankBits)&63, Occurrence(1)<<w.rankBits-1
	isLast := length+1 == w.lengths.Longest()
	for start, end := 0, 1; start < len(occurrences); start, end = end, end+1 {
		if rest := occurrences[start:cap(occurrences)]; len(rest)-lookAhead < w.unasked {
			w.askForSpellings(rest)
		}
		first := occurrences[start] >> shift
		for end < len(occurrences) && occurrences[end]>>shift == first {
			end++
		}
		if first&mask == 0 {
			continue
		}
		if longer := w.appendWord(size, uint32(first&mask)); isLast {
			w.visit(w.gram[:longer-1], occurrences[start:end])
		} else {
			w.extend(occurrences[start:end], longer, length+1, unread-1)
		}
	}
}

// lookAhead is how many occurrences ahead spellings are asked for, and how many at a time.
const lookAhead = 16

// askForSpellings prefetches the first and last packed words of the next of the batch's occurrences.
func (w *walk) askForSpellings(rest []Occurrence) {
	next := rest[max(len(rest)-w.unasked, 0):]
	next = next[:min(lookAhead, len(next))]
	w.unasked = min(len(rest), w.unasked) - len(next)
	lowest, highest := w.placeBits&63, (w.placeBits+uint(w.packed-1)*w.rankBits)&63
	mask := uint32(1)<<w.rankBits - 1
	var ranks [2 * lookAhead]uint32
	for i, o := range next {
		ranks[2*i], ranks[2*i+1] = uint32(o>>highest)&mask, uint32(o>>lowest)&mask
	}
	runs.PrefetchItems(w.spellings, ranks[:2*len(next)])
}

// after returns the ranks that follow the first length words of an occurrence.
func (w *walk) after(o Occurrence, length, most int) []uint32 {
	ranks := w.ranks[int(w.place(o))+length:]
	return ranks[:min(most, len(ranks))]
}

// finish is extend for a single occurrence, which needs no sorting.
func (w *walk) finish(occurrence []Occurrence, size, length int) {
	for _, rank := range w.after(occurrence[0], length, w.lengths.Longest()-length) {
		if rank == noStart {
			return
		}
		size = w.appendWord(size, rank&^noStart)
		length++
		if length >= w.lengths.Shortest() {
			w.visit(w.gram[:size-1], occurrence)
		}
	}
}

// load packs the next count words into each occurrence, and sorts them.
func (w *walk) load(occurrences []Occurrence, length, count int) {
	for i, o := range occurrences {
		loaded, shift := Occurrence(w.place(o)), w.placeBits+uint(count)*w.rankBits
		for _, rank := range w.after(o, length, count) {
			if rank == noStart {
				break
			}
			shift -= w.rankBits
			loaded |= Occurrence(rank&^noStart) << (shift & 63)
		}
		occurrences[i] = loaded
	}
	w.sorter.sort(occurrences, w.placeBits)
}
