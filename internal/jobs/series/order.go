package series

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/internal/value/decimal"
	"github.com/rankfold/rankfold/internal/value/timestamp"
	"github.com/rankfold/rankfold/mapreduce"
)

const (
	decidingCells = 1000
	// dayMonthCells are looked at before giving up on telling days from months:
	// a thousand readings may all be of one day.
	dayMonthCells = 100_000
)

type kind uint8

const (
	undecided kind = iota
	numbers
	times
	texts
)

// order turns the cells of the order column into bytes that sort as they should.
type order struct {
	column     int
	name       string
	kind       kind
	format     timestamp.Format
	descending bool
	missing    cells.Missing
	advice     string // for a cell that is not of the kind
	number     decimal.Number
}

// statedOrder returns the order as far as the flags give it.
func (p Program) statedOrder() (order, error) {
	o := order{descending: p.Descending, missing: p.Missing}
	var known bool
	o.kind, known = map[string]kind{"": undecided, "number": numbers, "time": times, "text": texts}[p.OrderAs]
	if !known {
		return o, fault.Usagef("--order-as is number, time or text, not %q", p.OrderAs)
	}
	var err error
	if o.format, err = timestamp.NewFormat(p.TimeFormat); err != nil {
		return o, fault.Usagef("--time-format: %w", err)
	}
	if p.TimeFormat != "" {
		if o.kind != undecided && o.kind != times {
			return o, fault.Usagef("--time-format does not go with --order-as %s", p.OrderAs)
		}
		o.kind = times
	}
	return o, nil
}

// settle decides from the first cells what the flags left open.
func (o *order) settle(d *mapreduce.Driver, input *mapreduce.TableInput) error {
	if o.kind == numbers || o.kind == texts || o.format != (timestamp.Format{}) {
		o.advice = map[kind]string{times: " in this --time-format"}[o.kind]
		return nil
	}
	first, err := o.firstCells(input, decidingCells)
	if err != nil {
		return err
	}
	o.advice = "; give its --time-format"
	if o.kind == undecided {
		o.advice = ", as the first ones are; use --missing if it stands for no value, or --order-as text"
		o.decide(d, first)
	}
	if o.kind != times {
		return nil
	}
	err = o.findDayAndMonth(first)
	if errors.Is(err, timestamp.ErrAmbiguous) {
		if first, err = o.firstCells(input, dayMonthCells); err == nil {
			err = o.findDayAndMonth(first)
		}
	}
	return err
}

func (o *order) firstCells(input *mapreduce.TableInput, count int) ([]string, error) {
	first, err := input.FirstCells(o.column, count)
	return slices.DeleteFunc(first, func(cell string) bool { return o.missing.Has([]byte(cell)) }), err
}

func (o *order) decide(d *mapreduce.Driver, first []string) {
	notNumbers := slices.DeleteFunc(slices.Clone(first), func(cell string) bool {
		return !errors.Is(new(decimal.Number).Parse([]byte(cell), decimal.Unknown), decimal.ErrSyntax)
	})
	notTimes := slices.DeleteFunc(slices.Clone(first), func(cell string) bool {
		_, err := timestamp.Format{}.Parse([]byte(cell))
		return !errors.Is(err, timestamp.ErrSyntax) && !isShortNumber(cell)
	})
	const warning = "column %q is ordered as text, since %s is not a %s as most cells are; see --order-as and --missing"
	o.kind = texts
	switch {
	case len(notNumbers) == 0:
		o.kind = numbers
	case len(notTimes) == 0:
		o.kind = times
	case 2*len(notNumbers) < len(first):
		d.Warn(fmt.Sprintf(warning, o.name, record.Quote([]byte(notNumbers[0])), "number"))
	case 2*len(notTimes) < len(first):
		d.Warn(fmt.Sprintf(warning, o.name, record.Quote([]byte(notTimes[0])), "time"))
	case timestamp.Resembles([]byte(notTimes[0])):
		d.Warn(fmt.Sprintf("column %q is ordered as text; if cells such as %s are times, give their --time-format",
			o.name, record.Quote([]byte(notTimes[0]))))
	}
}

// isShortNumber reports whether a cell is a number too small to be a likely
// Unix time. Among dates it is sooner a year or a mistake.
func isShortNumber(cell string) bool {
	var number decimal.Number
	return number.Parse([]byte(cell), decimal.Unknown) == nil && number.Float() < 1e8 && number.Float() != 0
}

// findDayAndMonth looks for a date that reads only one way.
func (o *order) findDayAndMonth(first []string) error {
	var dayFirst, monthFirst, either string
	for _, cell := range slices.Backward(first) {
		byDay, dayErr := timestamp.DayFirst.Parse([]byte(cell))
		byMonth, monthErr := timestamp.MonthFirst.Parse([]byte(cell))
		switch {
		case dayErr == nil && monthErr != nil:
			dayFirst = cell
		case dayErr != nil && monthErr == nil:
			monthFirst = cell
		case byDay != byMonth:
			either = cell
		}
	}
	switch {
	case dayFirst != "" && monthFirst != "":
		return fmt.Errorf("column %q has the day first in %q but the month first in %q; "+
			"say which is right with --time-format dmy or --time-format mdy", o.name, dayFirst, monthFirst)
	case dayFirst != "":
		o.format = timestamp.DayFirst
	case monthFirst != "":
		o.format = timestamp.MonthFirst
	case either != "":
		return fmt.Errorf("%q in column %q %w", either, o.name, timestamp.ErrAmbiguous)
	}
	return nil
}

// appendKey appends the order cell of a row. A filled cell starts with a byte
// below 0xFF, so the empty ones come last in both directions.
func (o *order) appendKey(key []byte, row mapreduce.Row) (_ []byte, err error) {
	cell, start := row.Trimmed(o.column), len(key)
	if o.missing.Has(cell) {
		return append(key, 0xFF), nil
	}
	switch o.kind {
	case numbers:
		err = o.number.Parse(cell, decimal.Mark(row.DecimalMark(o.column)))
		key = o.number.AppendKey(key)
	case times:
		var t timestamp.Time
		t, err = o.format.Parse(cell)
		key = t.AppendKey(key)
	default:
		key = cells.AppendKeyCell(key, cell)
	}
	if err != nil {
		if errors.Is(err, decimal.ErrSyntax) || errors.Is(err, timestamp.ErrSyntax) {
			err = fmt.Errorf("%w%s", err, o.advice)
		}
		return key, row.Errorf("%s in column %q %w", record.Quote(cell), o.name, err)
	}
	if o.descending {
		for i := start; i < len(key); i++ {
			key[i] = ^key[i]
		}
	}
	return key, nil
}
