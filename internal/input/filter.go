package input

import (
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/where"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// filter applies --where to the records of one part.
type filter struct {
	tests    []test
	rulesOut bool // no record of the file can pass
	tester   where.Tester
	tally    *Tally
	passing  int // how many rows from the current one on are known to pass
}

// test is a condition on a column.
type test struct {
	*where.Condition
	column     int
	inside     *json.Path // if the field lies within the column's JSON
	wasFound   bool       // inside
	passesNull bool
}

// findColumn returns where a field is among a layout's columns, or -1.
func findColumn(in *format.Input, layout *format.Layout, field format.Field) (int, error) {
	if layout.Sparse && !in.Request.IsTable {
		return slices.Index(in.Request.Fields, field), nil
	}
	column, err := layout.Columns.Find(field.Name)
	switch {
	case err == nil:
		in.Tally.Find(field.Name)
		return column, nil
	case layout.Columns.Holds([]string{field.Name}), !in.MayLack(field):
		return 0, fmt.Errorf("%s: %w; name the right one with %s", in.Name, err, field.Flag)
	}
	in.Tally.Miss(field, layout.Columns...)
	return -1, nil
}

// newFilter returns nil if every record of the file passes. A file that has no records has an empty layout.
func newFilter(in *format.Input, layout *format.Layout, path pathFields) (*filter, error) {
	if len(in.Request.Where) == 0 {
		return nil, nil
	}
	f := &filter{tally: in.Tally}
	for _, condition := range in.Request.Where {
		column, err := findColumn(in, layout, whereField(condition))
		if err != nil {
			return nil, err
		}
		next := test{Condition: condition, column: column, passesNull: condition.PassesMissing()}
		if column < 0 && layout.Sparse {
			next.column, next.inside = json.Within(layout.Columns, condition.Field)
		}
		if next.column < 0 || layout.Sparse {
			next.passesNull = f.passesPath(condition, path)
		}
		if next.column >= 0 {
			f.tests = append(f.tests, next)
		} else if !next.passesNull {
			f.rulesOut = true
		}
	}
	if len(f.tests) == 0 && !f.rulesOut {
		return nil, nil
	}
	return f, nil
}

// passesPath reports whether a record passes that leaves the field to its file's path.
func (f *filter) passesPath(condition *where.Condition, path pathFields) bool {
	field, _ := path.get(condition.Field)
	if field.IsNull {
		return condition.PassesMissing()
	}
	return f.tester.Passes(condition, []byte(field.Value), decimal.Unknown)
}

func whereField(condition *where.Condition) format.Field {
	return format.Field{Name: condition.Field, Flag: whereFlag, Optional: true}
}

// selecting adds the filter's columns to those that a job looks at. It returns
// errRuledOut if the file need not be read.
func (f *filter) selecting(columns []int) ([]int, error) {
	if f == nil {
		return columns, nil
	}
	if f.rulesOut {
		return nil, errRuledOut
	}
	columns = slices.Clip(columns)
	for _, test := range f.tests {
		if !slices.Contains(columns, test.column) {
			columns = append(columns, test.column)
		}
	}
	return columns, nil
}

func (f *filter) passes(row *record.Row) bool {
	passesAll := true
	for i := range f.tests {
		test := &f.tests[i]
		if passesAll || test.inside != nil && !test.wasFound {
			passesAll = f.meets(test, row) && passesAll
		}
	}
	return passesAll
}

func (f *filter) meets(test *test, row *record.Row) bool {
	if row.IsNull(test.column) {
		return test.passesNull
	}
	if test.inside == nil {
		return f.tester.Passes(test.Condition, row.Trimmed(test.column), markOf(row, test.column))
	}
	value, isNull, isThere := test.inside.In(row.Cell(test.column))
	if isThere && !test.wasFound {
		test.wasFound = true
		f.tally.Find(test.Field)
	}
	if isNull {
		return test.passesNull
	}
	return f.tester.Passes(test.Condition, record.Trim(value), decimal.Unknown)
}

func markOf(row *record.Row, column int) decimal.Mark {
	if column < len(row.Marks) {
		return row.Marks[column]
	}
	return decimal.Unknown
}

// before returns each for the rows that pass. Their batch ends, for each, before the next that does not.
func (f *filter) before(each func(*record.Row) error) func(*record.Row) error {
	var look record.Row
	return func(row *record.Row) error {
		if f.passing == 0 {
			look = *row
			f.passing = f.countPassing(&look)
		}
		if f.passing == 0 {
			f.tally.Documents--
			return nil
		}
		hidden := row.Ahead - (f.passing - 1)
		row.Ahead -= hidden
		err := each(row)
		f.passing = row.Ahead
		row.Ahead += hidden
		return err
	}
}

// countPassing moves to the first row of a batch that fails, or to its last.
func (f *filter) countPassing(row *record.Row) (count int) {
	for f.passes(row) {
		count++
		if row.Ahead == 0 {
			break
		}
		row.Skip(1)
	}
	return count
}
