package input

import (
	"errors"
	"io"
	"iter"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/plain"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Reader reads the splits of a plan as documents, on one goroutine.
type Reader struct {
	plan     *Plan
	boundary Boundary
	lend     func(size int) []byte
	unpacker format.Unpacker
	files    *fileReader
	filters  map[*format.Format]func(*source.Part, io.Reader) io.Reader
	document Document
	text     record.Buffer // of one or more records
}

// NewReader returns a reader whose chunks end at the boundary. It must be closed.
// The observer may be nil.
func NewReader(plan *Plan, boundary Boundary, budget *memory.Budget, observer Observer) *Reader {
	known := survey{plan: plan, sniffer: plan.Options.documents(), files: plan.surveyed}
	return &Reader{
		plan: plan, boundary: boundary, text: record.Buffer{Budget: budget},
		files:   known.newReader(budget, observer),
		filters: map[*format.Format]func(*source.Part, io.Reader) io.Reader{},
	}
}

// ReadInto spares a copy for a caller of Chunks that needs the text in memory of
// its own. lend returns size bytes or nil, and has them back with the next chunk
// or at the end of the split. Any chunk may still lie elsewhere.
func (r *Reader) ReadInto(lend func(size int) []byte) { r.lend = lend }

// OfferTo has Chunks leave out the text that an unpacker takes as it is stored.
func (r *Reader) OfferTo(unpacker format.Unpacker) { r.unpacker = unpacker }

// Close frees the reader's buffers.
func (r *Reader) Close() { r.files.parts.Close() }

// Documents yields the documents of a split in input order, or an error, which is last.
func (r *Reader) Documents(split int) iter.Seq2[*Document, error] {
	return r.read(r.plan.Pieces(split), false)
}

// Chunks yields the text of a split for a job to which documents do not matter.
// It is faster than Documents on small records, which it joins by line ends.
func (r *Reader) Chunks(split int) iter.Seq2[[]byte, error] {
	return r.ChunksOf(r.plan.Pieces(split)...)
}

// ChunksOf is Chunks for some of a split's pieces.
func (r *Reader) ChunksOf(pieces ...source.Piece) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for document, err := range r.read(pieces, true) {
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

func (r *Reader) read(pieces []source.Piece, joins bool) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		deliver := func() error {
			if !yield(&r.document, nil) {
				return errStopped
			}
			return nil
		}
		err := r.files.visit(pieces, func(f *format.Format, in *format.Input) error {
			r.document = Document{
				ID: ID{File: in.Place.File, Member: in.Place.Member}, File: in.Piece.File, Argument: in.Argument,
				First: true, Last: true, part: in.Part,
			}
			if f.NewReader != nil {
				records := &projection{Reader: r, format: f, in: in, joins: joins, deliver: deliver}
				return records.read()
			}
			return r.readText(f, in, deliver)
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// readText delivers a part whose file is one document, with the fields of its path.
func (r *Reader) readText(f *format.Format, in *format.Input, deliver func() error) error {
	if filter, err := newFilter(in, &noColumns, r.files.path); filter != nil || err != nil {
		return err
	}
	countFile(f, in)
	if in.First {
		in.Tally.Documents++
		doubtText(in)
	}
	if name := r.plan.Options.GroupField; name != "" {
		group, _ := r.files.path.get(name)
		r.document.Group = []byte(group.Value)
	}
	if name := r.plan.Options.IDField; name != "" {
		id, _ := r.files.path.get(name)
		r.document.id = id.Value
	}
	r.beginText(f, in.Part)
	err := deliver()
	r.noteWords(in, r.document.hasWords || !r.document.isRead)
	return err
}

var noColumns format.Layout

// beginText makes the document of a part whose file is one.
func (r *Reader) beginText(f *format.Format, part *source.Part) {
	if f == &plain.Format && part.First {
		r.files.advise(part)
	}
	reading := source.Reading{Boundary: r.boundary, Lend: r.lend}
	if f.NewFilter != nil {
		if r.filters[f] == nil {
			r.filters[f] = f.NewFilter()
		}
		reading.Filter = func(text io.Reader) io.Reader { return r.filters[f](part, text) }
	}
	part.Begin(reading)
	r.document.First, r.document.Last = part.First, part.Last
}
