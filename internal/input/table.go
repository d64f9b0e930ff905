package input

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// Table is the records of one or more files, lined up by the names of their columns.
// Any rank and thread can read its splits.
type Table struct {
	// Columns are those of the first file, then any new ones of the others.
	Columns record.Columns
	// Types hold the cells of each column in all files. They are Untyped unless
	// Options.Types is set.
	Types []celltype.Type
	// Needed has the index of each column in Options.Need.
	Needed   []int
	Warnings []string
	// Fields says which fields of --where the table has. Those that are Unsure may lie
	// inside its JSON, which only reading shows.
	Fields Tally
	Unsure []string

	filled  []*file // the files that have columns
	ofPaths int     // how many of the columns, at their end, only paths have
	options format.Options
	survey  survey
}

// OpenTable is collective. Streams in the plan must be spooled.
func OpenTable(ctx context.Context, rank Rank, plan *Plan, options format.Options) (*Table, error) {
	request := format.Request{Options: options, IsTable: true, Format: string(plan.Options.Format)}
	request.Where = plan.Options.conditions()
	sniffer := newSniffer(request, true).withPaths(plan.Options.pattern())
	t := &Table{options: options, survey: survey{rank: rank, plan: plan, sniffer: sniffer}}
	if named := t.survey.sniffer.candidates[0]; named.NewReader == nil {
		return nil, fault.Usagef("--input-format %s has no rows, so it is no table", named.Name)
	}
	files, err := t.survey.run(ctx, func(source.Piece) bool { return true })
	if err != nil {
		return nil, err
	}
	return t, t.matchColumns(files)
}

// Layouts yields the name and the layout of each file that has columns, in input order.
func (t *Table) Layouts() iter.Seq2[string, *format.Layout] {
	return func(yield func(string, *format.Layout) bool) {
		for _, f := range t.filled {
			if !yield(f.Name, f.Layout) {
				return
			}
		}
	}
}

// TableReader reads the rows of splits on one goroutine.
type TableReader struct {
	// IsTyped lets rows come unspelled.
	IsTyped bool

	plan     *Plan
	files    *fileReader
	skipped  func(error)
	arranged record.Row
	filled   []byte // the data of a row with defaults
}

// NewReader returns a reader, which must be closed. It hands bad rows to skipped
// and goes on, or stops at the first if that is nil. The observer may be nil.
func (t *Table) NewReader(budget *memory.Budget, observer Observer, skipped func(error)) *TableReader {
	return &TableReader{plan: t.survey.plan, files: t.survey.newReader(budget, observer), skipped: skipped}
}

// Close frees the reader's buffers.
func (r *TableReader) Close() { r.files.parts.Close() }

// Read calls each for the rows of a split, in order. A *record.BadRow that each
// returns is treated like one that cannot be read.
func (r *TableReader) Read(split int, each func(*record.Row) error) error {
	return r.files.visit(r.plan.Pieces(split), func(f *format.Format, in *format.Input) error {
		known := r.files.known[placeOf(in.Part)]
		if known == nil || formats[known.Format] != f {
			return fmt.Errorf("%s has changed since the job started", in.Name)
		}
		if known.Layout == nil {
			return nil
		}
		filter, err := newFilter(in, known.Layout, known.Path)
		if err != nil || filter != nil && filter.rulesOut {
			return err
		}
		countFile(f, in)
		loop := rowLoop{each: each, skipped: r.skipped, isTyped: r.IsTyped && filter == nil && known.defaults == nil}
		loop.choose = func(*format.Layout) ([]int, error) { return filter.selecting(known.selected) }
		if known.order != nil {
			loop.each = func(row *record.Row) error {
				r.arranged.Arrange(row, known.order)
				if known.defaults != nil {
					r.filled = r.arranged.Fill(r.filled[:0], known.defaults)
				}
				return each(&r.arranged)
			}
		}
		if filter != nil {
			loop.each = filter.before(loop.each)
		}
		return loop.run(r.files.readerOf(f), in)
	})
}

// longestSample bounds the memory of FirstCells. No number or time is longer.
const longestSample = 4 << 10

// FirstCells returns the first count cells of a column that are filled once
// trimmed. It is collective, and passes over bad rows.
func (t *Table) FirstCells(ctx context.Context, column, count int) ([]string, error) {
	var cells []string
	sample := func(files *fileReader, split int) (found []string, _ error) {
		reader := TableReader{plan: t.survey.plan, files: files, skipped: func(error) {}}
		err := reader.Read(split, func(row *record.Row) error {
			if cell := row.Trimmed(column); len(cell) > 0 {
				found = append(found, string(cell[:min(len(cell), longestSample)]))
			}
			if len(cells)+len(found) == count {
				return errStopped
			}
			return nil
		})
		if errors.Is(err, errStopped) {
			err = nil
		}
		return found, err
	}
	splits := len(t.survey.plan.Extents)
	for first, step := 0, 1; first < splits && len(cells) < count; first, step = first+step, min(2*step, 64) {
		more, err := gather(ctx, &t.survey, first, min(first+step, splits), sample)
		if err != nil {
			return nil, err
		}
		cells = append(cells, more...)
	}
	return cells[:min(len(cells), count)], nil
}
