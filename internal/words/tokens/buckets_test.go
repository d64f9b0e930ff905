package tokens

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words"
)

// mapSink adds up counts, and checks the order of runs.
type mapSink struct {
	t      testing.TB
	counts map[string]uint64
	last   string
}

func (s *mapSink) Add(word []byte, n uint64) { s.counts[string(word)] += n }

func (s *mapSink) AddToRun(word []byte, n uint64) {
	if string(word) <= s.last {
		s.t.Fatalf("%q follows %q in a run", word, s.last)
	}
	s.last = string(word)
	s.Add(word, n)
}

func (s *mapSink) EndRun() { s.last = "" }

func TestALargeVocabularyIsCountedUnderAnyBudget(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 0)), map[string]uint64{}
	var text []byte
	for range 200_000 {
		word := fmt.Sprintf("%.*s%d", random.IntN(9), "abcdefgh", random.IntN(1<<random.IntN(20)))
		want[word]++
		text = append(append(text, word...), ' ')
	}
	for _, limit := range []int64{0, 2 << 20, 1 << 30} {
		sink := &mapSink{t: t, counts: map[string]uint64{}}
		counter := NewCounter(words.Standard(), memory.NewBudget(limit), sink)
		counter.Add(text)
		counter.Drain()
		counter.Close()
		if !maps.Equal(want, sink.counts) {
			t.Errorf("under %d bytes, the counts of %d words differ from those of %d", limit, len(sink.counts), len(want))
		}
	}
}

func TestABucketIsEmptiedBeforeItsCountOverflows(t *testing.T) {
	sink := &mapSink{t: t, counts: map[string]uint64{}}
	counter := NewCounter(words.Standard(), memory.NewBudget(0), sink)
	defer counter.Close()
	counter.Add([]byte("a"))
	want := uint64(4)
	for i := range counter.small.buckets {
		if count := &counter.small.buckets[i].counts[0]; *count == 1 {
			*count, counter.small.total = math.MaxUint32-1, math.MaxUint32-1
			want += math.MaxUint32 - 2
		}
	}
	counter.Add([]byte("a a a"))
	counter.Drain()
	if got := sink.counts["a"]; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}
