package input

import (
	"errors"
	"io"
	"iter"

	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/memory"
)

// Reader reads the splits of a plan on one goroutine.
type Reader struct {
	plan     *Plan
	boundary Boundary
	parts    *source.Reader
	document Document
}

type records interface {
	name() string
	where() string
}

// NewReader returns a reader whose chunks end at the boundary. It must be closed.
// The observer may be nil.
func NewReader(plan *Plan, boundary Boundary, budget *memory.Budget, observer Observer) *Reader {
	return &Reader{plan: plan, boundary: boundary, parts: source.NewReader(plan, budget, observer)}
}

// Close frees the reader's buffers.
func (r *Reader) Close() { r.parts.Close() }

// Documents yields the documents of a split in input order, or an error, which is last.
func (r *Reader) Documents(split int) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		for part, err := range r.parts.Parts(split) {
			if err != nil {
				yield(nil, err)
				return
			}
			part.Begin(r.boundary)
			r.document = Document{
				ID: ID{File: part.Place.File, Member: part.Place.Member}, File: part.Piece.File, Argument: part.Argument,
				First: part.First, Last: part.Last, part: part, chunks: part.Next,
			}
			if !yield(&r.document, nil) {
				return
			}
		}
	}
}

// Chunks yields the text of a split for a job to which documents do not matter.
// It is faster than Documents on small records, which it joins by line ends.
func (r *Reader) Chunks(split int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for document, err := range r.Documents(split) {
			for err == nil {
				var chunk []byte
				if chunk, err = document.Next(); err == nil && !yield(chunk, nil) {
					return
				}
			}
			if !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
		}
	}
}
