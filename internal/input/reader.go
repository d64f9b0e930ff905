package input

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/memory"
)

const (
	joinedSize  = 96 << 10 // about how much text of small records Chunks yields at once
	keptBuffers = 4 << 20  // the most that is kept after a huge record
)

// Reader reads the splits of a plan on one goroutine.
type Reader struct {
	options  *Options
	boundary Boundary
	parts    *source.Reader
	lend     func(size int) []byte
	document Document
	json     jsonRecords
	text     []byte // of one or more records
	marked   []byte // a record's text before its markup is stripped
}

// records are the documents of a JSON Lines, CSV or Parquet file.
type records interface {
	// next appends the next record's text to dst, or returns io.EOF.
	next(dst []byte) ([]byte, error)
	// order rises from each record of a file to the next.
	order() int64
	name() (string, error)
	group() []byte
	where() string
	close()
}

// NewReader returns a reader whose chunks end at the boundary. It must be closed.
// The observer may be nil.
func NewReader(plan *Plan, boundary Boundary, budget *memory.Budget, observer Observer) *Reader {
	return &Reader{options: &plan.Options, boundary: boundary, parts: source.NewReader(plan, budget, observer)}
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
	case source.OtherJSON:
		return part.Refuse("it is JSON, but not one record of text a line; jq -c '.[]' converts an array, and jq -c . indented records")
	case source.JSONLines:
		r.json.open(part, r.options)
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
		part.Filter(func(text io.Reader) io.Reader { return markup.NewReader(part.Name, text, part.Extension == ".xml") })
	}
	if r.document.First, r.document.Last = part.First, part.Last; !yield(&r.document, nil) {
		return errStopped
	}
	return nil
}

func (r *Reader) readRecords(from records, joined int, yield func(*Document, error) bool) error {
	defer from.close()
	defer func() {
		if cap(r.text)+cap(r.marked) > keptBuffers {
			r.text, r.marked = nil, nil
		}
	}()
	document := &r.document
	document.record = from
	for {
		text, err := r.nextRecord(from, r.text[:0])
		if errors.Is(err, io.EOF) {
			return nil
		}
		for err == nil && len(text) < joined {
			text, err = r.nextRecord(from, append(text, '\n'))
		}
		isLast := errors.Is(err, io.EOF)
		if err != nil && !isLast {
			return err
		}
		r.text = slices.Grow(text, Slack)
		document.text, document.ID.Record, document.Group = r.text, from.order(), from.group()
		if !yield(document, nil) {
			return errStopped
		}
		if document.failure != nil || isLast {
			return document.failure
		}
	}
}

func (r *Reader) nextRecord(from records, dst []byte) (_ []byte, err error) {
	if r.options.StripMarkup != source.On {
		return from.next(dst)
	}
	if r.marked, err = from.next(r.marked[:0]); err != nil {
		return dst, err
	}
	return markup.Append(dst, r.marked), nil
}
