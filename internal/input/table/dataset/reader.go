package dataset

import (
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/table"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Reader reads the rows of splits on one goroutine.
type Reader struct {
	dataset *Dataset
	parts   *source.Reader
	skipped func(error) // nil if a bad row stops the job

	separated table.Separated
	records   table.Records
	arranged  table.Row
}

// NewReader returns a reader, which must be closed. It hands bad rows to skipped
// and goes on, or stops at the first if that is nil. The observer may be nil.
func (d *Dataset) NewReader(budget *memory.Budget, observer source.Observer, skipped func(error)) *Reader {
	return &Reader{dataset: d, parts: source.NewReader(d.plan, budget, observer), skipped: skipped}
}

// Close frees the reader's buffers.
func (r *Reader) Close() { r.parts.Close() }

// Read calls each for the rows of a split, in order. A *table.BadRow that each
// returns is treated like one that cannot be read.
func (r *Reader) Read(split int, each func(*table.Row) error) error {
	for part, err := range r.parts.Parts(split) {
		if err == nil {
			err = r.readPart(part, each)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readPart(part *source.Part, each func(*table.Row) error) error {
	f := r.dataset.files[fileOf(part)]
	if f == nil {
		return fmt.Errorf("%s has changed since the job started", part.Name)
	}
	if f.Format == parquet {
		return r.readParquet(f, part, each)
	}
	cut := table.Cut{Line: f.Layout.Above + 1}
	if !f.InOne {
		cut = r.dataset.cuts[pieceOf(part)]
	}
	text, err := part.RowText(cut)
	if err != nil {
		return err
	}
	if f.Format == jsonLines {
		r.records.Reset(f.Name, text, f.Layout.Columns, r.dataset.options, cut.Line)
		return r.readRows(f, &r.records, each)
	}
	r.separated.Reset(f.Name, text, &f.Layout, cut.Line)
	if part.First {
		r.separated.SkipPreamble()
	}
	return r.readRows(f, &r.separated, each)
}

func (r *Reader) readParquet(f *file, part *source.Part, each func(*table.Row) error) error {
	rows, err := part.OpenParquet()
	if err != nil {
		return err
	}
	defer rows.Close()
	rows.SetDecimalMark(decimal.Mark(r.dataset.options.Decimal))
	return r.readRows(f, rows, each)
}

func (r *Reader) readRows(f *file, rows table.Reader, each func(*table.Row) error) error {
	rows.Select(f.selected)
	for {
		row, err := rows.Next()
		if err == nil {
			if f.order != nil {
				r.arranged.Arrange(row, f.order)
				row = &r.arranged
			}
			if err = each(row); err == nil {
				continue
			}
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		switch {
		case !table.IsBadRow(err):
			return err
		case r.skipped == nil:
			return fmt.Errorf("%w; --skip-bad-rows goes on without such rows", err)
		}
		r.skipped(err)
	}
}
