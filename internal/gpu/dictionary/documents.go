package dictionary

import (
	"bytes"
	"slices"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// labels are those of some documents, which are numbered as they came.
type labels struct {
	text []byte
	ends []int
}

func (l *labels) add(label []byte) {
	l.text = append(l.text, label...)
	l.ends = append(l.ends, len(l.text))
}

// take empties more.
func (l *labels) take(more *labels) {
	for _, end := range more.ends {
		l.ends = append(l.ends, len(l.text)+end)
	}
	l.text = append(l.text, more.text...)
	more.text, more.ends = more.text[:0], more.ends[:0]
}

func (l *labels) of(document uint32) []byte {
	if document == 0 {
		return l.text[:l.ends[0]]
	}
	return l.text[l.ends[document-1]:l.ends[document]]
}

// bytes includes what sorting them takes, and the garbage collector's slack.
func (l *labels) bytes() int64 { return int64(2*len(l.text) + 32*len(l.ends)) }

// documents are ranked by their labels.
type documents struct {
	count   int
	byPlace address // the rank of each place's document
	labelOf address // by rank, the number of one document that stands for all with that label
}

func (t *Text) findDocuments() {
	defer t.dictionary.time("rank the documents")()
	s, l := t.main, &t.dictionary.labels
	order, rankOf := make([]uint32, len(l.ends)), make([]uint32, len(l.ends))
	for document := range order {
		order[document] = uint32(document)
	}
	slices.SortFunc(order, func(a, b uint32) int { return bytes.Compare(l.of(a), l.of(b)) })
	for rank, document := range order {
		rankOf[document] = uint32(rank)
		if rank > 0 && bytes.Equal(l.of(document), l.of(order[rank-1])) {
			order[rank] = order[rank-1]
		}
	}
	t.documents = documents{count: len(order), byPlace: s.Allocate(4 * t.places), labelOf: s.put(cuda.Bytes(order))}

	groups := cuda.DivideUp(t.places, groupSize)
	ends, ranks := s.Allocate(8*(groups+1)), s.put(cuda.Bytes(rankOf))
	defer s.Free(ends, ranks)
	s.each("measureDocuments", groups, t.ranks, uint64(t.places), ends)
	s.scan(ends, groups+1)
	s.each("writeDocuments", t.places, t.ranks, uint64(t.places), ends, ranks, t.documents.byPlace)
}

// Label returns the label of a record of Grams.
func (t *Text) Label(r *Record) []byte { return t.dictionary.labels.of(r.tag) }
