package stats

import (
	"bytes"
	"slices"

	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// largestDictionary is the most text that is worth comparing for each batch.
const largestDictionary = 32 << 10

// dictionary spares the cache its search where batch after batch has its names in one and
// the same text, as a Parquet column of few values does. A name's place then says which it is.
type dictionary struct {
	text    []byte
	byStart []known // empty until the text has come again
}

// known is the end of a name, and its entry's index plus one.
type known struct{ end, at uint16 }

// isOf reports whether the names lie in the same text as the last ones.
func (d *dictionary) isOf(names *record.Batch) bool {
	if names.Stride != 1 || len(names.Data) > largestDictionary {
		return false
	}
	if !bytes.Equal(names.Data, d.text) {
		d.text = append(d.text[:0], names.Data...)
		d.forgetEntries()
		return false
	}
	if len(d.byStart) == 0 {
		d.byStart = slices.Grow(d.byStart, len(d.text)+1)[:len(d.text)+1]
		clear(d.byStart)
	}
	return true
}

func (d *dictionary) learn(name record.Span, at int) {
	d.byStart[name.Start] = known{uint16(name.End), uint16(at + 1)}
}

func (d *dictionary) forgetEntries() { d.byStart = d.byStart[:0] }

// addByPlace is addKnown for the names that the dictionary has learnt.
func (c *cache) addByPlace(names []record.Span, values []decimal.Fixed, others []summary) (added int) {
	entries, byStart := c.entries, c.dictionary.byStart
	for values = values[:len(names)]; added < len(names); added++ {
		name := names[added]
		held := byStart[name.Start]
		at := uint(held.at) - 1
		if uint32(held.end) != name.End || at >= uint(len(entries)) {
			break
		}
		if value := values[added]; value != decimal.NotFixed {
			entries[at].add(value)
		} else {
			c.extras[at].others.add(&others[added])
		}
	}
	c.found += added
	return added
}
