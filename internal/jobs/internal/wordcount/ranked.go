package wordcount

import (
	"container/heap"
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// largestShortlist bounds the memory that a thread spends on sparing the sort.
const largestShortlist = 100_000

// BroadcastRanked gives every rank the words of counts, the most frequent first
// and ties by word: those that reach minCount, and no more than top unless it is 0.
func BroadcastRanked(
	stage engine.StageID, counts *engine.Dataset, minCount uint64, top int64, receive func(word []byte, n uint64) error,
) error {
	var sent, received int64
	wanted := func(_, _ []byte) bool {
		sent++
		return top == 0 || sent <= top
	}
	return Ranked(stage, counts, minCount, top).Broadcast(wanted, func(key, value []byte) error {
		if received++; top > 0 && received > top {
			return nil
		}
		return receive(RankedWord(key), Amount(value))
	})
}

// Ranked orders words by falling count, then by word. It holds at least the top
// words, and leaves the final cut to its reader.
func Ranked(stage engine.StageID, counts *engine.Dataset, minCount uint64, top int64) *engine.Dataset {
	return counts.Then(stage, engine.Order{Cut: engine.CutAnywhere}, func(t *engine.Task, in *engine.Records) error {
		var key []byte
		var best shortlist
		for in.Next() {
			if n := Amount(in.Value()); n >= minCount && (top == 0 || top > largestShortlist || best.admits(n, int(top))) {
				key = codec.AppendText(binary.BigEndian.AppendUint64(key[:0], ^n), in.Key())
				t.Emit(key, in.Value())
			}
		}
		return nil
	})
}

// RankedWord returns the word in a key of Ranked.
func RankedWord(key []byte) []byte {
	word, _ := codec.CutText(key[AmountSize:])
	return word
}

// shortlist is a heap of the highest counts so far.
type shortlist []uint64

// admits reports whether n is among the highest size counts so far. Words come
// in order, so one that only ties with the last of them has lost.
func (s *shortlist) admits(n uint64, size int) bool {
	switch {
	case len(*s) < size:
		heap.Push(s, n)
	case n > (*s)[0]:
		(*s)[0] = n
		heap.Fix(s, 0)
	default:
		return false
	}
	return true
}

func (s *shortlist) Len() int           { return len(*s) }
func (s *shortlist) Less(i, j int) bool { return (*s)[i] < (*s)[j] }
func (s *shortlist) Swap(i, j int)      { (*s)[i], (*s)[j] = (*s)[j], (*s)[i] }
func (s *shortlist) Push(n any)         { *s = append(*s, n.(uint64)) }

func (s *shortlist) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
