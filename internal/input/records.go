package input

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/source"
)

// records are the documents of a JSON, CSV or Parquet file.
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

func (r *Reader) readRecords(from records, joined int, yield func(*Document, error) bool) error {
	defer from.close()
	defer r.text.shrink()
	defer r.marked.shrink()
	document := &r.document
	document.record = from
	for {
		text, err := r.nextRecord(from, r.text.data[:0])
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
		r.text.data = slices.Grow(text, Slack)
		document.text, document.ID.Record, document.Group = r.text.data, from.order(), from.group()
		if !yield(document, nil) {
			return errStopped
		}
		if document.failure != nil || isLast {
			return document.failure
		}
	}
}

// unstripped returns the buffer that records append their text to.
func (r *Reader) unstripped() *textBuffer {
	if r.options.StripMarkup == source.On {
		return &r.marked
	}
	return &r.text
}

func (r *Reader) nextRecord(from records, dst []byte) (_ []byte, err error) {
	if r.options.StripMarkup != source.On {
		return from.next(dst)
	}
	if r.marked.data, err = from.next(r.marked.data[:0]); err != nil {
		return dst, err
	}
	return markup.Append(r.text.reserve(dst, len(r.marked.data)), r.marked.data), nil
}

// hugeText is the size from which a record's text is kept off the Go heap, where
// growing it step by step would take several times its size.
const hugeText = 1 << 20

// textBuffer holds the text of records.
type textBuffer struct {
	budget *memory.Budget
	data   []byte
	mapped []byte // where data lies while it is huge
}

// reserve returns text, which the buffer holds, with room for so much more if that is huge.
func (b *textBuffer) reserve(text []byte, more int) []byte {
	const spare = 1 << 10
	if more < hugeText || more+spare <= cap(text)-len(text) {
		return text
	}
	old := b.mapped
	b.mapped = memory.Alloc[byte](b.budget, len(text)+more+spare)
	b.data = append(b.mapped[:0], text...)
	memory.Free(b.budget, old)
	return b.data
}

// shrink gives back the memory of a huge record.
func (b *textBuffer) shrink() {
	if b.mapped != nil || cap(b.data) > hugeText {
		memory.Free(b.budget, b.mapped)
		b.data, b.mapped = nil, nil
	}
}

// recordNumbers names the records of one piece by their numbers in the file.
type recordNumbers struct {
	before  int64
	isKnown bool
}

func (n *recordNumbers) name(part *source.Part, inPiece int64, count func(*source.Part) (int64, error)) (_ string, err error) {
	if !n.isKnown {
		n.before, err = part.CountBefore(count)
		n.isKnown = true
	}
	return recordName(part, n.before+inPiece), err
}

func recordName(part *source.Part, number int64) string {
	return printable(part.Name) + ":" + strconv.FormatInt(number, 10)
}
