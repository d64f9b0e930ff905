package wordcount

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/rankfold/rankfold/internal/base/sparse"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/ngram"
)

// GramLength returns how many words an n-gram has. No word holds a space.
func GramLength(gram []byte) int { return 1 + bytes.Count(gram, []byte{' '}) }

// emitCensus emits the records of Labelling.Census:
//
//	"" | label        documents | n-grams of each length
//	"" | label | ID   0         | n-grams of each length
func (m *labelMapper) emitCensus(batch *ngram.Batch, documents []labelledDocument) {
	var key, value []byte
	for i, d := range documents {
		key = append(codec.AppendText(key[:0], nil), d.label...)
		if d.isWhole {
			value = AppendAmount(value[:0], 1)
		} else {
			key, value = d.id.Append(key), AppendAmount(value[:0], 0)
		}
		for length := m.Lengths.Shortest(); length <= m.Lengths.Longest(); length++ {
			value = AppendAmount(value, batch.Grams(i, length))
		}
		m.task.Emit(key, value)
	}
}

// sharesMark sorts after the first byte of any ID.
const sharesMark = 0xFF

// AreShares reports whether a record is one of Labelling.Shares, given what follows
// the label in its key.
func AreShares(keyEnd []byte) bool { return len(keyEnd) > 0 && keyEnd[0] == sharesMark }

// ReadShares yields, for each document of such a record, the word's count in it and
// how many n-grams of that length it has.
func ReadShares(value []byte) iter.Seq2[uint64, uint64] {
	return func(yield func(count, size uint64) bool) {
		for len(value) > 0 {
			count, n := binary.Uvarint(value)
			size, m := binary.Uvarint(value[n:])
			if value = value[n+m:]; !yield(count, size) {
				return
			}
		}
	}
}

// shareWriter makes the records of Labelling.Shares for one batch. Each key has the ID of
// the first document of its list, so no two records are ever added up.
//
//	word | label | sharesMark | ID   count | size | count | size | …
type shareWriter struct {
	batch     *ngram.Batch
	documents []labelledDocument
	shortest  int
	emit      func(key, value []byte)

	whole   []wholeDocument // by label
	placeOf []int32         // by document, in whole; -1 for one that is cut
	sizes   [][]uint32      // by length, then as whole
	present sparse.Set

	used       []uint32
	key, value []byte
}

type wholeDocument struct{ document, label, count uint32 }

func newShareWriter(
	batch *ngram.Batch, documents []labelledDocument, lengths ngram.Lengths, emit func(key, value []byte),
) *shareWriter {
	w := &shareWriter{batch: batch, documents: documents, shortest: lengths.Shortest(), emit: emit}
	w.placeOf, w.present = slices.Repeat([]int32{-1}, len(documents)), sparse.NewSet(len(documents))
	for i, d := range documents {
		if d.isWhole {
			w.whole = append(w.whole, wholeDocument{document: uint32(i)})
		}
	}
	byLabel := func(a, b wholeDocument) int {
		return bytes.Compare(documents[a.document].label, documents[b.document].label)
	}
	slices.SortStableFunc(w.whole, byLabel)
	for place, d := range w.whole {
		w.placeOf[d.document] = int32(place)
		if place > 0 {
			w.whole[place].label = w.whole[place-1].label + uint32(byLabel(d, w.whole[place-1]))
		}
	}
	for length := lengths.Shortest(); length <= lengths.Longest(); length++ {
		sizes := make([]uint32, len(w.whole))
		for place, d := range w.whole {
			sizes[place] = uint32(batch.Grams(int(d.document), length))
		}
		w.sizes = append(w.sizes, sizes)
	}
	return w
}

func (w *shareWriter) write(gram []byte, occurrences []ngram.Occurrence) {
	for _, o := range occurrences {
		if place := w.placeOf[w.batch.Document(o)]; place >= 0 {
			w.whole[place].count++
			w.present.Add(uint32(place))
		}
	}
	w.used = w.present.Drain(w.used[:0])
	sizes := w.sizes[GramLength(gram)-w.shortest]
	for rest := w.used; len(rest) > 0; {
		first := w.whole[rest[0]]
		for w.value = w.value[:0]; len(rest) > 0 && w.whole[rest[0]].label == first.label; rest = rest[1:] {
			d := &w.whole[rest[0]]
			w.value = binary.AppendUvarint(binary.AppendUvarint(w.value, uint64(d.count)), uint64(sizes[rest[0]]))
			d.count = 0
		}
		d := &w.documents[first.document]
		w.key = d.id.Append(append(append(codec.AppendText(w.key[:0], gram), d.label...), sharesMark))
		w.emit(w.key, w.value)
	}
}
