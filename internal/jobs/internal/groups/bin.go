package groups

import (
	"bytes"
	"errors"
	"math/big"
	"time"

	"github.com/rankfold/rankfold/internal/value/decimal"
	"github.com/rankfold/rankfold/internal/value/timestamp"
)

// Bin is the value of --bin.
type Bin struct {
	text   string
	width  *big.Rat // for numbers
	layout string   // for times
}

const (
	yearLayout  = "2006"
	monthLayout = "2006-01"
)

// Set takes a positive number, year or month.
func (b *Bin) Set(text string) error {
	*b = Bin{text: text, layout: map[string]string{"year": yearLayout, "month": monthLayout}[text]}
	if b.layout != "" {
		return nil
	}
	if b.width = exactly([]byte(text), decimal.Unknown); b.width == nil || b.width.Sign() <= 0 {
		return errors.New("give a number above 0, year or month")
	}
	return nil
}

func (b *Bin) String() string { return b.text }

// Type is for help.
func (*Bin) Type() string { return "bin" }

// of returns a value's bin, and appends to order what sorts it. The name is nil if
// the value cannot be read.
func (b *Bin) of(order, value []byte, mark decimal.Mark) (_, name []byte) {
	value = bytes.TrimSpace(value)
	if b.layout != "" {
		moment, isTime := b.readTime(value)
		if !isTime {
			return nil, nil
		}
		month := time.January
		if b.layout == monthLayout {
			month = moment.Month()
		}
		start := time.Date(moment.Year(), month, 1, 0, 0, 0, 0, time.UTC)
		return timestamp.Time{Seconds: start.Unix()}.AppendKey(order), start.AppendFormat(nil, b.layout)
	}
	number := exactly(value, mark)
	if number == nil {
		return nil, nil
	}
	number.Quo(number, b.width)
	number.SetInt(new(big.Int).Div(number.Num(), number.Denom())) // which rounds down
	digits, _ := number.Mul(number, b.width).FloatPrec()
	name = []byte(number.FloatString(digits))
	var start decimal.Number
	if start.Parse(name, decimal.Point) != nil {
		return nil, nil
	}
	return start.AppendKey(order), name
}

// exactly returns nil for what is no number.
func exactly(text []byte, mark decimal.Mark) *big.Rat {
	var number decimal.Number
	if number.Parse(text, mark) != nil {
		return nil
	}
	if plain, isPlain := new(big.Rat).SetString(string(text)); isPlain {
		if nearest, _ := plain.Float64(); nearest == number.Float() {
			return plain
		}
	}
	// It has a decimal comma or thousands separators, and so hardly more digits than a float.
	short, _ := new(big.Rat).SetString(string(decimal.AppendShortest(nil, number.Float(), 64)))
	return short
}

func (b *Bin) readTime(value []byte) (_ time.Time, isTime bool) {
	// Package timestamp would take the digits for seconds since 1970.
	for _, layout := range [...]string{yearLayout, monthLayout, "200601", "20060102"} {
		if len(value) != len(layout) {
			continue
		}
		if moment, err := time.Parse(layout, string(value)); err == nil {
			return moment, layout != yearLayout || b.layout == yearLayout
		}
	}
	moment, err := timestamp.Format{}.Parse(value)
	if errors.Is(err, timestamp.ErrAmbiguous) && b.layout == yearLayout {
		moment, err = timestamp.DayFirst.Parse(value)
	}
	// A time of day, or a small number such as 0 for "unknown", would fall in 1970.
	const day = 24 * 60 * 60
	isOnlyClock := moment.Seconds > -day && moment.Seconds < day && len(value) < len(time.DateOnly)
	return time.Unix(moment.Seconds, 0).UTC(), err == nil && !isOnlyClock
}
