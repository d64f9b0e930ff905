package input

import (
	"errors"
	"io"
	"iter"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/source"
)

// joinedSize is about how much text of small records Chunks yields at once.
const joinedSize = 96 << 10

// Reader reads the splits of a plan on one goroutine.
type Reader struct {
	options  *Options
	boundary Boundary
	parts    *source.Reader
	lend     func(size int) []byte
	document Document
	json     jsonRecords
	markup   markup.Reader
	text     textBuffer // of one or more records
	marked   textBuffer // a record's text before its markup is stripped
}

// NewReader returns a reader whose chunks end at the boundary. It must be closed.
// The observer may be nil.
func NewReader(plan *Plan, boundary Boundary, budget *memory.Budget, observer Observer) *Reader {
	return &Reader{
		options: &plan.Options, boundary: boundary, parts: source.NewReader(plan, budget, observer),
		text: textBuffer{budget: budget}, marked: textBuffer{budget: budget},
	}
}

// ReadInto spares a copy for a caller of Chunks that needs the text in memory of
// its own. lend returns size bytes or nil, and has them back with the next chunk
// or at the end of the split. Any chunk may still lie elsewhere.
func (r *Reader) ReadInto(lend func(size int) []byte) { r.lend = lend }

// Close frees the reader's buffers.
func (r *Reader) Close() { r.parts.Close() }

// Documents yields the documents of a split in input order, or an error, which is last.
func (r *Reader) Documents(split int) iter.Seq2[*Document, error] { return r.read(split, 0) }

// Chunks yields the text of a split for a job to which documents do not matter.
// It is faster than Documents on small records, which it joins by line ends.
func (r *Reader) Chunks(split int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for document, err := range r.read(split, joinedSize) {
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

// errStopped unwinds a read whose caller has left the loop.
var errStopped = errors.New("stopped")

// read yields documents, of which records are joined until they have a size.
func (r *Reader) read(split, joined int) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		for part, err := range r.parts.Parts(split) {
			if err == nil {
				err = r.readPart(part, joined, yield)
			}
			if err != nil {
				if !errors.Is(err, errStopped) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

func (r *Reader) readPart(part *source.Part, joined int, yield func(*Document, error) bool) error {
	r.document = Document{
		ID: ID{File: part.Place.File, Member: part.Place.Member}, File: part.Piece.File, Argument: part.Argument,
		First: true, Last: true, part: part,
	}
	format := part.Format()
	switch format {
	case source.JSONLines, source.OtherJSON:
		if r.json.open(part, r.options, r.unstripped()); format == source.OtherJSON {
			if isWanted, err := r.json.reline(); !isWanted {
				return err
			}
		}
		return r.readRecords(&r.json, joined, yield)
	case source.SeparatedValues, source.ParquetRows:
		rows, err := openRows(part, r.options)
		if err != nil || rows == nil {
			return err
		}
		return r.readRecords(rows, joined, yield)
	}
	part.Begin(r.boundary)
	part.ReadInto(r.lend)
	if format == source.Markup {
		part.Filter(func(text io.Reader) io.Reader {
			r.markup.Reset(part.Name, text, part.Extension == ".xml")
			return &r.markup
		})
	}
	if r.document.First, r.document.Last = part.First, part.Last; !yield(&r.document, nil) {
		return errStopped
	}
	return nil
}
