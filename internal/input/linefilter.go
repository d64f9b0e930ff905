package input

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/csv"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/plain"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// VisitRaw calls each for the parts of some pieces of a Raw plan, with the lines that
// pass --where as they are written. Lines of JSON and of CSV have fields of their own.
func (r *Reader) VisitRaw(pieces []source.Piece, each func(*source.Part, iter.Seq2[[]byte, error]) error) error {
	return r.files.visit(pieces, func(_ *format.Format, in *format.Input) error {
		lines, err := newLineFilter(in, r.files.path)
		if err != nil || lines.filter != nil && lines.filter.rulesOut {
			return err
		}
		countFile(&plain.Format, in)
		if in.First {
			in.Tally.Documents++
		}
		if lines.filter == nil {
			return each(in.Part, in.Chunks())
		}
		return each(in.Part, lines.chunks)
	})
}

// lineFilter makes a row of each line, to test it.
type lineFilter struct {
	in       *format.Input
	filter   *filter
	row      record.Row
	splitter *csv.Splitter // nil for JSON
	width    int           // of the CSV's header
}

func newLineFilter(in *format.Input, path pathFields) (l lineFilter, err error) {
	if len(in.Request.Where) == 0 {
		return l, nil
	}
	l.in = in
	firstLine, _ := chunk.CutLine(in.Head())
	isJSONLines := json.Format.Recognize(in.Part, &format.Request{IsTable: true}).Sharing != format.Unshared
	layout := new(format.Layout)
	if separator := csv.SeparatorOf(in.Extension, firstLine); separator != 0 {
		l.splitter = &csv.Splitter{Separator: separator}
		header, _ := l.splitter.Split(firstLine) // a fault comes again with the first line
		for _, name := range header {
			layout.Columns = append(layout.Columns, string(record.Trim(name)))
		}
		l.width = len(header)
	}
	l.filter, err = newFilter(in, layout, path)
	if err == nil && isJSONLines && l.splitter == nil {
		l.filter = newLineOfJSONFilter(in, path, json.Names(firstLine))
	}
	return l, err
}

// newLineOfJSONFilter returns a filter of rows whose one cell is a record.
func newLineOfJSONFilter(in *format.Input, path pathFields, names record.Columns) *filter {
	f := &filter{tally: in.Tally}
	for _, condition := range in.Request.Where {
		in.Tally.Miss(whereField(condition), names...)
		f.tests = append(f.tests, test{
			Condition: condition, inside: json.NewPath(condition.Field), passesNull: f.passesPath(condition, path),
		})
	}
	return f
}

func (l lineFilter) chunks(yield func([]byte, error) bool) {
	isHeader := l.splitter != nil && l.in.First
	var number int64 // of the line
	for text, err := range l.in.Chunks() {
		kept := text[:0]
		for rest := text; len(rest) > 0 && err == nil; isHeader = false {
			line, after := chunk.CutLine(rest)
			number++
			if err = l.makeRow(line); err != nil {
				err = fmt.Errorf("%s: --where cannot read this line as a row: %w", l.in.WhereLine(number), err)
			} else if isHeader || l.filter.passes(&l.row) {
				kept = append(kept, rest[:len(rest)-len(after)]...)
			}
			rest = after
		}
		if (len(kept) > 0 || err != nil) && !yield(kept, err) || err != nil {
			return
		}
	}
}

func (l *lineFilter) makeRow(line []byte) error {
	row := &l.row
	if l.splitter == nil {
		row.Data = bytes.TrimSpace(line)
		row.Cells = append(row.Cells[:0], record.Span{End: uint32(len(row.Data))})
		return nil
	}
	cells, err := l.splitter.Split(line)
	row.Data, row.Cells, row.Nulls = row.Data[:0], row.Cells[:0], row.Nulls[:0]
	for column := range l.width {
		start := uint32(len(row.Data))
		if column < len(cells) {
			row.Data = append(row.Data, cells[column]...)
		}
		row.Cells = append(row.Cells, record.Span{Start: start, End: uint32(len(row.Data))})
		row.Nulls = append(row.Nulls, column >= len(cells))
	}
	return err
}
