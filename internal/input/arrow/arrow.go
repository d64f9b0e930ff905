// Package arrow reads Arrow's IPC files and streams, with the cells that Parquet would give.
//
// Arrow's own library holds a whole record batch, of any size and with all its
// columns. Here only the selected columns are read, a window at a time.
package arrow

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/unpack"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Format is Arrow, whatever the file is called.
var Format = format.Format{
	Name: "arrow",
	Signature: func(head []byte) bool {
		return bytes.HasPrefix(head, []byte(fileMagic+"\x00\x00")) || startsStream(head)
	},
	Recognize: func(*source.Part, *format.Request) format.Match {
		return format.Match{Evidence: format.ByContent, Sharing: format.Anywhere, Revised: true}
	},
	NewReader: func(*memory.Budget) format.Reader { return new(reader) },
	Numbered:  true,
}

// reader keeps its place in a cut file for its next piece of it.
type reader struct {
	name    string
	opened  struct{ io.ReaderAt } // the file, as the current piece has opened it
	file    int
	isCut   bool
	isTable bool

	messages *messages
	schema   *schema
	rows     columnar.Rows
	piece    columnar.Piece
	batch    *batch // the current one; nil before the first and after the last
	before   int64  // the rows of those before it
	isKept   bool   // the piece has had its rows of it
	isOpen   bool   // the columns stand in it
	resumes  bool   // the last piece was read to its end
}

func (r *reader) Open(in *format.Input) (_ *format.Layout, err error) {
	defer explain(in.Name, &err)
	if in.HasOffsets() || !holdsStream(in.Signature()) {
		stored, err := in.Stored("footer-indexed Arrow")
		if err != nil {
			return nil, err
		}
		r.opened.ReaderAt = stored
		if !r.resumes || !r.isCut || r.file != in.Piece.File || r.piece.End > in.Piece.Start {
			r.start(in.Name, openStored(&r.opened, stored.Size()))
		}
	} else {
		r.start(in.Name, openStream(in.Bytes(0)))
	}
	r.file, r.isCut, r.isTable = in.Piece.File, !in.First || !in.Last, in.Request.IsTable
	r.piece, r.isKept, r.resumes = columnar.Piece{End: math.MaxInt64}, false, false
	if r.isCut {
		r.piece = columnar.Piece{Start: in.Piece.Start, End: in.Piece.End, IsMuch: in.IsMuch}
	}
	for i, column := range r.schema.columns {
		if column.value.isString {
			r.rows.Marks[i] = decimal.Mark(in.Request.Decimal)
		}
	}
	return &format.Layout{Columns: r.schema.names, Types: r.schema.types}, nil
}

func (r *reader) start(name string, from *messages) {
	r.leaveBatch()
	r.name, r.messages, r.batch, r.before, r.resumes = name, from, nil, 0, false
	r.schema = readSchema(from.schema)
	r.rows.Reset(name, r.schema.names)
}

func (r *reader) Select(columns []int) {
	if len(columns) > 0 && !r.isTable {
		r.schema.columns[columns[0]].asLines = true
	}
	r.rows.Select(columns)
}

func (r *reader) Next() (*record.Row, error) {
	for _, i := range r.rows.Selected {
		if c := r.schema.columns[i]; c.lists > 1 && !c.asLines {
			return nil, columnar.NestedLists(r.name, r.schema.names[i])
		} else if c.value.unknown != "" {
			return nil, fmt.Errorf("%s: the column %q holds %s, which cannot be read; cast it to another type, "+
				"or save the table without it", r.name, r.schema.names[i], c.value.unknown)
		}
	}
	row, err := r.advance()
	if row == nil && err == nil {
		r.resumes = true
		return nil, io.EOF
	}
	return row, err
}

func (r *reader) advance() (_ *record.Row, err error) {
	defer explain(r.name, &err)
	for r.rows.IsDone() {
		if r.batch == nil || r.isKept && r.batch.end <= r.piece.End {
			r.nextBatch()
		}
		if r.batch == nil || r.isKept {
			return nil, nil
		}
		if err := r.keepRows(); err != nil {
			return nil, err
		}
	}
	return r.rows.Next()
}

// nextBatch reads the dictionaries on the way to it.
func (r *reader) nextBatch() {
	r.leaveBatch()
	if r.batch != nil {
		r.before += r.batch.rows
	}
	for r.batch = r.messages.next(); r.batch != nil && r.batch.isDictionary; r.batch = r.messages.next() {
		r.schema.readDictionary(r.batch, r.rows.Selected)
	}
	r.isKept = false
}

func (r *reader) keepRows() error {
	r.isKept = true
	piece := r.piece
	if r.isCut && !r.batch.isCompressed { // any of its rows can be read without those before
		piece.IsMuch = func(size int64) bool { return size > 4<<20 }
	}
	first, end := piece.Rows(r.batch.start, r.batch.end-r.batch.start, r.batch.rows)
	if first == end {
		return nil
	}
	if !r.isOpen {
		r.batch.locate(r.schema.fields)
		for _, i := range r.rows.Selected {
			r.rows.Columns[i] = r.schema.columns[i].open(r.batch)
		}
		r.batch.prepare()
		r.rows.Start(r.before)
		r.isOpen = true
	}
	return r.rows.Keep(r.before+first, r.before+end)
}

func (r *reader) leaveBatch() {
	if r.batch != nil {
		r.batch.close()
	}
	r.isOpen = false
}

// Close leaves the batch open if the next piece may go on in it.
func (r *reader) Close() {
	if !r.resumes || !r.isCut {
		r.leaveBatch()
	}
}

var errMalformed = errors.New("a message does not hold what it says")

// refusal is an error about a file that is sound.
type refusal string

func (r refusal) Error() string { return string(r) }

// check and expect panic, as the accessors of FlatBuffers do, for explain to recover.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func expect(isSound bool) {
	if !isSound {
		panic(errMalformed)
	}
}

// explain names the file in an error.
func explain(name string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = fmt.Errorf("cannot read the Arrow file %s: %w", name, cause)
	case memory.Exhausted:
		*err = cause
	case error:
		if errors.As(cause, new(runtime.Error)) {
			cause = errMalformed
		}
		*err = unpack.Damaged(name, "Arrow", cause)
	default:
		*err = unpack.Damaged(name, "Arrow", errMalformed)
	}
}
