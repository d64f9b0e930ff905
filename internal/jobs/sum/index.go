package sum

import (
	"errors"
	"math"
	"math/big"
	"strconv"

	"github.com/rankfold/rankfold/internal/value/expression"
)

// Index is an end of the range, as a flag: 100, 1e8 or 1_000_000.
type Index int64

// Set parses text, and refuses what it would have to round.
func (i *Index) Set(text string) error {
	notWhole := errors.New("write a whole number, such as 1000 or 1e8")
	tooLarge := errors.New("i must stay within ±2^53 (9e15), beyond which a float64 cannot hold every integer")
	// The rough value comes first, since the exact one of 1e999999 is costly.
	rough, err := strconv.ParseFloat(text, 64)
	if math.Abs(rough) > expression.MaxIndex {
		return tooLarge
	}
	if err != nil {
		return notWhole
	}
	exact, valid := new(big.Rat).SetString(text)
	switch {
	case !valid || !exact.IsInt():
		return notWhole
	case exact.Num().Int64() != int64(rough):
		return tooLarge
	}
	*i = Index(rough)
	return nil
}

func (i *Index) String() string { return strconv.FormatInt(int64(*i), 10) }

// Type names the flag's value in the help.
func (*Index) Type() string { return "N" }
