package input

import (
	"bytes"
	"fmt"

	"github.com/segmentio/asm/utf8"

	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/table"
)

// rowRecords reads a column of a CSV or Parquet file.
type rowRecords struct {
	part    *source.Part
	options *Options
	rows    table.Reader
	row     *table.Row
	number  int64 // of the row, from 1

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
	err := r.open(wanted[0].name)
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

func (r *rowRecords) open(textColumn string) (err error) {
	if !r.part.Parquet {
		options := r.options.Table
		options.Need = []string{textColumn}
		r.rows, err = table.Open(r.part.Name, r.part, options)
		return err
	}
	stored, err := r.part.Stored()
	if err != nil {
		return err
	}
	file, err := table.OpenParquet(r.part.Name, stored, stored.Size())
	if err != nil {
		return err
	}
	if !r.part.First || !r.part.Last {
		file.Limit(r.part.Piece.Start, r.part.Piece.End)
	}
	r.rows = file
	return nil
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

func (r *rowRecords) order() int64 { return r.number }

func (r *rowRecords) name() (string, error) {
	if r.idColumn >= 0 && len(r.row.Trimmed(r.idColumn)) > 0 {
		return string(r.valid(r.row.Trimmed(r.idColumn))), nil
	}
	return recordName(r.part, r.number), nil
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
