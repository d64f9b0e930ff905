package overlap

import (
	"slices"

	"github.com/rankfold/rankfold/internal/words/numbers"
)

// foreign is the number of every word that the portion lacks.
const foreign = numbers.Break - 1

// searchBatch is how many words are searched at once, so that the buffers stay in the nearest cache.
const searchBatch = 1024

// searcher finds the runs of an index in a text, on one thread. Hashes propose places, and the words decide.
type searcher struct {
	*index
	before int      // the words of a full run before its last
	text   []uint32 // so many that were searched, then the batch
	found  []uint32

	hashes           [searchBatch]uint64
	proposed, places [searchBatch]uint32
	verdicts         [searchBatch]byte
}

func newSearcher(x *index) *searcher {
	before := x.full.length - 1
	s := &searcher{index: x, before: before, text: make([]uint32, before, before+searchBatch)}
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
	longest := len(s.isLength) - 1
	for batch := range slices.Chunk(words, searchBatch) {
		s.text = append(s.text, batch...)
		s.findFull(len(batch))
		if longest >= 1 && s.isLength[1] {
			s.findSingle(batch)
		}
		if longest >= 2 {
			s.findShort(2+slices.Index(s.isLength[2:], true), longest)
		}
		s.text = append(s.text[:0], s.text[len(batch):]...)
	}
	return s.found
}

// findFull asks the filter once for each stretch of runs, about the core that they all hold.
func (s *searcher) findFull(places int) {
	stretch := s.full.length - s.core.length + 1
	hashes := s.hashes[:0]
	for first := 0; first < places; first += stretch {
		hashes = append(hashes, hashOf(s.text[first+stretch-1:first+s.full.length]))
	}
	for proposed := s.cores.propose(s.proposed[:0], hashes, s.verdicts[:]); len(proposed) > 0; {
		count := 1
		for count < len(proposed) && proposed[count] == proposed[count-1]+1 {
			count++
		}
		first := int(proposed[0]) * stretch
		s.findEach(s.text[first : min(first+count*stretch, places)+s.before])
		proposed = proposed[count:]
	}
}

func (s *searcher) findEach(text []uint32) {
	hashes := s.full.hashAll(s.hashes[:], text)
	s.prefetch(hashes, s.places[:])
	for i, hash := range hashes {
		s.note(text[i:i+s.full.length], hash)
	}
}

func (s *searcher) findSingle(batch []uint32) {
	isAlone := s.isAlone
	for i, word := range batch {
		if isAlone[min(int(word), len(isAlone)-1)] {
			s.note(batch[i:i+1], hashOf(batch[i:i+1]))
		}
	}
}

// findShort goes back from each word of the batch, as long as some short run may end so.
func (s *searcher) findShort(shortest, longest int) {
	ending := newWindow(shortest)
	hashes := ending.hashAll(s.hashes[:], s.text[s.full.length-shortest:])
	places := s.endings.propose(s.places[:0], hashes, s.verdicts[:])
	for i, place := range places {
		hashes[i] = hashes[place]
	}
	for len(places) > 0 {
		for i := 0; i < len(places) && s.isLength[ending.length]; i++ {
			s.note(s.text[s.full.length-ending.length+int(places[i]):][:ending.length], hashes[i])
		}
		if ending = ending.longer(); ending.length > longest {
			return
		}
		for i, place := range places {
			hashes[i] += weight(s.text[s.full.length-ending.length+int(place)]) * ending.oldest
		}
		kept := s.endings.propose(s.proposed[:0], hashes[:len(places)], s.verdicts[:])
		for i, from := range kept {
			places[i], hashes[i] = places[from], hashes[from]
		}
		places = places[:len(kept)]
	}
}

func (s *searcher) note(words []uint32, hash uint64) {
	if run, found := s.find(words, hash); found {
		s.found = append(s.found, run)
	}
}
