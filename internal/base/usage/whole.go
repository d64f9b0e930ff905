package usage

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// ParseWhole reads 100, 1e8 or 1_000_000, and refuses what it would have to round.
// Its error is strconv.ErrSyntax, or strconv.ErrRange for more than 64 bits.
func ParseWhole(text string) (int64, error) {
	// The rough value comes first, since the exact one of 1e999999 is costly.
	rough, err := strconv.ParseFloat(text, 64)
	if math.Abs(rough) > math.MaxInt64 {
		return 0, strconv.ErrRange
	}
	if err != nil {
		return 0, strconv.ErrSyntax
	}
	exact, valid := new(big.Rat).SetString(text)
	switch {
	case !valid || !exact.IsInt():
		return 0, strconv.ErrSyntax
	case !exact.Num().IsInt64():
		return 0, strconv.ErrRange
	}
	return exact.Num().Int64(), nil
}

// AcceptExponents lets the integer flags of a command, and of those below it, take 1e9.
func AcceptExponents(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if slices.Contains([]string{"int", "int64", "uint", "uint64"}, flag.Value.Type()) {
			flag.Value = wholeValue{flag.Value}
		}
	})
	for _, below := range command.Commands() {
		AcceptExponents(below)
	}
}

type wholeValue struct{ pflag.Value }

func (v wholeValue) Set(text string) error {
	err := v.Value.Set(text)
	if !errors.Is(err, strconv.ErrSyntax) {
		return err
	}
	number, err := ParseWhole(text)
	if err != nil {
		return err
	}
	return v.Value.Set(strconv.FormatInt(number, 10))
}
