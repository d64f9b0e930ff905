package sum

import (
	"errors"
	"strconv"

	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/value/expression"
)

// Index is an end of the range, as a flag: 100, 1e8 or 1_000_000.
type Index int64

// Set parses text, and refuses what it would have to round.
func (i *Index) Set(text string) error {
	number, err := usage.ParseWhole(text)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return errors.New("write a whole number, such as 1000 or 1e8")
	case err != nil || number > expression.MaxIndex || number < -expression.MaxIndex:
		return errors.New("i must stay within ±2^53 (9e15), beyond which a float64 cannot hold every integer")
	}
	*i = Index(number)
	return nil
}

func (i *Index) String() string { return strconv.FormatInt(int64(*i), 10) }

// Type names the flag's value in the help.
func (*Index) Type() string { return "N" }
