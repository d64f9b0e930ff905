package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/segmentio/asm/utf8"

	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/table"
)

// rowRecords reads a column of a CSV or Parquet file.
type rowRecords struct {
	part    *source.Part
	options *Options
	rows    table.Reader
	row     *table.Row
	number  int64 // of the row in the piece, from 1; in Parquet, in the file
	numbers recordNumbers

	textColumn, idColumn, groupColumn int // -1 where none is asked for
}

// openRows returns nil for an empty file.
func openRows(part *source.Part, options *Options) (*rowRecords, error) {
	if !part.Parquet && part.IsHeadWhole() && len(bytes.TrimSpace(part.Head())) == 0 {
		return nil, nil
	}
	r := &rowRecords{part: part, options: options}
	wanted := []struct {
		name, flag string
		column     *int
	}{
		{options.TextField(), "--field", &r.textColumn},
		{options.IDField, "--id-field", &r.idColumn},
		{options.GroupField, "--group-field", &r.groupColumn},
	}
	err := r.open()
	if err != nil {
		return nil, err
	}
	var selected []int
	for _, field := range wanted {
		if *field.column = -1; field.name == "" {
			continue
		}
		if *field.column, err = r.rows.Columns().Find(field.name); err != nil {
			return nil, fmt.Errorf("%s: %w; name the right one with %s", part.Name, err, field.flag)
		}
		selected = append(selected, *field.column)
	}
	if file, ok := r.rows.(*table.Parquet); ok {
		file.AsText(r.textColumn)
	}
	r.rows.Select(selected)
	return r, nil
}

func (r *rowRecords) open() (err error) {
	if r.part.Parquet {
		r.rows, err = r.part.OpenParquet()
	} else {
		r.rows, err = r.part.OpenSeparated()
	}
	return err
}

func (r *rowRecords) next(dst []byte) (_ []byte, err error) {
	for {
		r.row, err = r.rows.Next()
		r.number++
		switch {
		case err == nil:
			if r.part.Parquet {
				r.number = r.row.Line()
			}
			return append(dst, r.valid(r.row.Cell(r.textColumn))...), nil
		case !table.IsBadRow(err):
			return dst, err
		case !r.options.Table.SkipBadRows:
			return dst, fmt.Errorf("%w; --skip-bad-rows goes on without such rows", err)
		}
		r.part.WarnOfEach("bad row", func() string { return "skipped " + err.Error() })
	}
}

// valid repairs a cell of Parquet, whose strings may hold any bytes.
func (r *rowRecords) valid(cell []byte) []byte {
	if !r.part.Parquet || utf8.Valid(cell) {
		return cell
	}
	return r.part.Repair(cell)
}

func (r *rowRecords) order() int64 {
	if r.part.Parquet {
		return r.number
	}
	return r.part.Piece.Start + r.number
}

func (r *rowRecords) name() (string, error) {
	if r.idColumn >= 0 && len(r.row.Trimmed(r.idColumn)) > 0 {
		return string(r.valid(r.row.Trimmed(r.idColumn))), nil
	}
	if r.part.Parquet {
		return recordName(r.part, r.number), nil
	}
	return r.numbers.name(r.part, r.number, countRows)
}

// countRows counts bad rows too.
func countRows(part *source.Part) (count int64, _ error) {
	rows, err := part.OpenSeparated()
	for ; err == nil || table.IsBadRow(err); count++ {
		_, err = rows.Next()
	}
	if !errors.Is(err, io.EOF) {
		return 0, err
	}
	return count - 1, nil
}

func (r *rowRecords) group() []byte {
	if r.groupColumn < 0 || r.row == nil {
		return nil
	}
	return r.valid(r.row.Trimmed(r.groupColumn))
}

func (r *rowRecords) where() string { return fmt.Sprintf("%s:%d", r.part.Name, r.row.Line()) }

func (r *rowRecords) close() {
	if file, ok := r.rows.(*table.Parquet); ok {
		file.Close()
	}
}
