package overlap

import (
	"slices"

	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// foreign is the number of every word that the portion lacks.
const foreign = numbers.Break - 1

// searchBatch is how many words are searched at once, so that the buffers stay in the nearest cache.
const searchBatch = 1024

// searcher finds the runs of an index in a text, on one thread. Hashes propose
// places, in loops without branches, and the words decide.
type searcher struct {
	*index
	text   []uint32 // the last ngram-1 words that were searched, then the batch
	hashes [searchBatch]uint64
	places [searchBatch]uint32 // in the batch
	slots  [searchBatch]uint32
	found  []uint32
}

func newSearcher(x *index) *searcher {
	s := &searcher{index: x, text: make([]uint32, x.ngram-1, x.ngram-1+searchBatch)}
	s.begin()
	return s
}

// begin starts another text.
func (s *searcher) begin() {
	for i := range s.text {
		s.text[i] = foreign
	}
}

// search returns the runs that end in the text's next words, until the next call.
func (s *searcher) search(words []uint32) []uint32 {
	s.found = s.found[:0]
	for batch := range slices.Chunk(words, searchBatch) {
		s.text = append(s.text, batch...)
		s.findFull()
		if len(s.isLength) > 0 {
			s.findShort(batch)
		}
		s.text = append(s.text[:0], s.text[len(batch):]...)
	}
	return s.found
}

func (s *searcher) findFull() {
	hashes, count := s.hashAll(s.hashes[:0], s.text), 0
	full := s.full
	for place, hash := range hashes {
		s.places[count%searchBatch] = uint32(place)
		count += full.mayHave(hash)
	}
	for i, place := range s.places[:count] {
		s.slots[i] = uint32(scale(hashes[place], len(s.index.slots)))
	}
	runs.PrefetchItems(s.index.slots, s.slots[:count])
	for _, place := range s.places[:count] {
		if run, found := s.find(s.text[place:int(place)+s.ngram], hashes[place]); found {
			s.found = append(s.found, run)
		}
	}
}

// findShort goes back from each word, as long as some short run may end so.
func (s *searcher) findShort(batch []uint32) {
	count := len(batch)
	for place := range count {
		s.places[place], s.hashes[place] = uint32(place), 0
	}
	factor, endings := uint64(1), s.endings
	for length := 1; length < len(s.isLength) && count > 0; length++ {
		factor *= multiplier
		text, kept := s.text[s.ngram-length:], 0
		for i, place := range s.places[:count] {
			hash := s.hashes[i] + weight(text[place])*factor
			s.places[kept%searchBatch], s.hashes[kept%searchBatch] = place, hash
			kept += endings.mayHave(hash)
		}
		count = kept
		for i := 0; i < count && s.isLength[length]; i++ {
			if run, found := s.find(text[s.places[i]:][:length], s.hashes[i]); found {
				s.found = append(s.found, run)
			}
		}
	}
}
