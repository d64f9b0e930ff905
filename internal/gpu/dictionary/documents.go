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

// labelOrder ranks documents by their labels.
type labelOrder struct {
	rankOf   []uint32 // by document
	labelOf  []uint32 // by rank, one document that stands for all with that label
	isAsRead bool     // each document's rank is its number
}

func (l *labels) order() labelOrder {
	compare := func(a, b uint32) int { return bytes.Compare(l.of(a), l.of(b)) }
	sorted, rankOf := make([]uint32, len(l.ends)), make([]uint32, len(l.ends))
	for document := range sorted {
		sorted[document] = uint32(document)
	}
	isAsRead := slices.IsSortedFunc(sorted, compare)
	if !isAsRead {
		slices.SortFunc(sorted, compare)
	}
	for rank, document := range sorted {
		rankOf[document] = uint32(rank)
		if rank > 0 && compare(document, sorted[rank-1]) == 0 {
			sorted[rank] = sorted[rank-1]
		}
	}
	return labelOrder{rankOf, sorted, isAsRead}
}

// documents is a labelOrder on the device.
type documents struct {
	count    int
	byPlace  address // the rank of each place's document
	labelOf  address
	isAsRead bool
}

func (t *Text) findDocuments(order labelOrder) {
	defer t.dictionary.time("find the documents")()
	s := t.main
	t.documents = documents{len(order.rankOf), s.Allocate(4 * t.places), s.put(cuda.Bytes(order.labelOf)), order.isAsRead}
	rankOf := s.put(cuda.Bytes(order.rankOf))
	defer s.Free(rankOf)
	s.measure("writeDocuments", t.places, t.ranks, rankOf)
	s.place("writeDocuments", t.places, t.documents.byPlace, t.ranks, rankOf)
}

// Label returns the label of a record of Grams.
func (t *Text) Label(r *Record) []byte { return t.dictionary.labels.of(r.tag) }
