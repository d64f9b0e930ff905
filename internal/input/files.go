package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// file is what was learnt of a file, or a member of an archive, before its splits
// are read. Its exported fields travel between ranks.
type file struct {
	Place      place
	Name       string
	Format     int // an index into formats
	Layout     *format.Layout
	IsSurveyed bool
	Like       *place // the earlier file whose Layout this one shares

	cuts     map[int64]format.Cut // by the start of the piece
	order    []int                // where each of a table's columns is in the file; nil if in the same place
	selected []int                // the file's columns that a table looks at
}

// place names a file, or an archive's member.
type place struct {
	File   int
	Member int64
}

func placeOf(part *source.Part) place { return place{part.Piece.File, part.Place.Member} }

// fileReader opens parts in their formats, on one goroutine. Documents, tables and
// surveys all read through it.
type fileReader struct {
	*sniffer
	parts     *source.Reader
	known     map[place]*file
	budget    *memory.Budget
	readers   map[*format.Format]format.Reader
	input     format.Input
	described *file // the last that has a Layout of its own
}

func (s *survey) newReader(budget *memory.Budget, observer Observer) *fileReader {
	return &fileReader{
		sniffer: s.sniffer, parts: s.plan.NewPartReader(budget, observer), known: s.files, budget: budget,
		readers: map[*format.Format]format.Reader{},
	}
}

// visit calls each for the parts of some pieces that records may belong to.
func (r *fileReader) visit(pieces []source.Piece, each func(*format.Format, *format.Input) error) error {
	return r.parts.Visit(pieces, func(part *source.Part) error {
		f, match := r.recognize(part)
		if f == nil {
			return part.Refuse(source.Unreadable("it is not " + r.Format + ", which --input-format names"))
		}
		r.input = r.inputOf(part, match.Sharing)
		if match.Sharing == format.Unshared { // a table's files are cut as documents would be
			if !part.First {
				return nil
			}
			part.Widen()
		}
		return each(f, &r.input)
	})
}

func (r *fileReader) inputOf(part *source.Part, sharing format.Sharing) format.Input {
	in := format.Input{Part: part, Request: &r.Request, Sharing: sharing}
	if known := r.known[placeOf(part)]; known != nil && known.Layout != nil {
		in.Layout, in.Cut = known.Layout, format.Cut{Line: known.Layout.Above + 1}
		if known.cuts != nil {
			in.Cut = known.cuts[part.Piece.Start]
		}
	}
	return in
}

// readerOf returns this thread's reader of a format.
func (r *fileReader) readerOf(f *format.Format) format.Reader {
	if r.readers[f] == nil {
		r.readers[f] = f.NewReader(r.budget)
	}
	return r.readers[f]
}

// rowLoop is the one loop over the records of a part.
type rowLoop struct {
	choose  func(*format.Layout) (columns []int, _ error)
	each    func(*record.Row) error // it may skip within the batch, and may return a *record.BadRow
	skipped func(error)             // nil if a bad row ends the loop
	noun    string
	isTyped bool // each spells a row if it needs the text
}

func (l rowLoop) run(from format.Reader, in *format.Input) error {
	if in.Cut.Empty {
		return nil
	}
	layout, err := from.Open(in)
	if err != nil {
		return err
	}
	defer from.Close()
	if layout == nil {
		return nil
	}
	columns, err := l.choose(layout)
	if err != nil {
		return err
	}
	from.Select(columns)
	for row := (*record.Row)(nil); ; {
		if row != nil && row.Ahead > 0 {
			row.Skip(1)
			err = nil
		} else if row, err = from.Next(); errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			if !l.isTyped {
				row.Spell()
			}
			err = l.each(row)
		}
		switch {
		case err == nil:
		case !record.IsBadRow(err):
			return err
		case l.skipped == nil && in.MayBeCutShort() && isAtEnd(from, row):
			in.NoteCutShort()
			return nil
		case l.skipped == nil:
			return fmt.Errorf("%w; --skip-bad-rows goes on without such %s", err, cmp.Or(l.noun, "rows"))
		default:
			l.skipped(err)
		}
	}
}

// isAtEnd reports whether no record follows a bad one. It uses up the next.
func isAtEnd(from format.Reader, row *record.Row) bool {
	if row != nil && row.Ahead > 0 {
		return false
	}
	_, err := from.Next()
	return errors.Is(err, io.EOF)
}
