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
	Like       *place     // the earlier file whose Layout this one shares
	Path       pathFields // for a table

	cuts     map[int64]format.Cut // by the start of the piece
	order    []int                // where each of a table's columns is in the file; nil if in the same place
	selected []int                // the file's columns that a table looks at
	defaults []record.Default     // the table's columns that the path fills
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
	described *file      // the last that has a Layout of its own
	path      pathFields // of the current part, if the request may need them
	tally     func() *Tally
	unused    Tally // of what is read only to number the records
}

func (s *survey) newReader(budget *memory.Budget, observer Observer) *fileReader {
	tally := func() *Tally { return new(Tally) }
	if observer != nil {
		tally = func() *Tally { return observer.Tally(s.plan.Listing) }
	}
	parts := source.NewReader(&s.plan.Plan, s.plan.Options.documents(), &s.plan.cache, budget, observer)
	return &fileReader{
		tally:   tally,
		sniffer: s.sniffer, parts: parts, known: s.files, budget: budget,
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
		r.input.Tally = r.tally()
		if r.IsTable || len(r.Fields) > 1 {
			r.readPath(&r.input)
		}
		return each(f, &r.input)
	})
}

// readPath finds the fields of a part's path, and tallies the wanted ones.
func (r *fileReader) readPath(in *format.Input) {
	r.path = fieldsOfPath(in.Part, r.pathPattern)
	in.InPath = r.path.names()
	note := func(field format.Field) {
		if r.path.index(field.Name) >= 0 {
			in.Tally.Find(field.Name)
		} else if field.Optional {
			in.Tally.Miss(field, in.InPath...)
		}
	}
	for _, field := range r.Fields {
		note(field)
	}
	for _, condition := range r.Where {
		note(whereField(condition))
		in.Tally.Filtered = true
	}
}

// countFile counts a part's file, once for all its pieces.
func countFile(f *format.Format, in *format.Input) {
	if in.First {
		in.Tally.AddFiles(f.Name, 1)
	}
}

func (r *fileReader) inputOf(part *source.Part, sharing format.Sharing) format.Input {
	in := format.Input{Part: part, Request: &r.Request, Sharing: sharing, Tally: &r.unused}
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

// errRuledOut ends the reading of a file in which no record can pass --where.
var errRuledOut = errors.New("ruled out")

// rowLoop is the one loop over the records of a part.
type rowLoop struct {
	choose  func(*format.Layout) (columns []int, _ error)
	chosen  func(format.Reader) error // if set, it follows Select
	each    func(*record.Row) error   // it may skip within the batch, and may return a *record.BadRow
	skipped func(error)               // nil if a bad row ends the loop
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
	if errors.Is(err, errRuledOut) {
		return nil
	} else if err != nil {
		return err
	}
	from.Select(columns)
	if l.chosen != nil {
		if err := l.chosen(from); err != nil {
			return err
		}
	}
	for row := (*record.Row)(nil); ; {
		if row != nil && row.Ahead > 0 {
			row.Skip(1)
			err = nil
		} else if row, err = from.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			in.Tally.Documents += int64(row.Ahead) + 1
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
