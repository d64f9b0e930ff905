package table

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/decimal"
)

// Options say how to read a table where the file does not. The zero value
// finds out everything from the file.
type Options struct {
	Separator   byte
	NoHeader    bool
	NoQuotes    bool
	Decimal     decimal.Mark
	SkipBadRows bool
	// Need holds the columns, by name or number, that every file must have.
	// Names among them also tell the header from a title above it.
	Need []string
}

// AddFlags declares the flags that set the options.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.Func("separator", "the `character` between cells, or tab (default: found from the file)", o.setSeparator)
	flags.BoolVar(&o.NoHeader, "no-header", false, "the first row is data; columns go by number from 1")
	flags.BoolVar(&o.NoQuotes, "no-quotes", false, `read " as an ordinary character`)
	flags.Func("decimal", "the decimal `mark`, point or comma (default: found from the file)", o.setDecimal)
	flags.BoolVar(&o.SkipBadRows, "skip-bad-rows", false, "leave out rows that cannot be read, and say how many")
}

func (o *Options) setSeparator(text string) error {
	names := map[string]string{"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";", "bar": "|", "pipe": "|", "space": " "}
	if character, ok := names[strings.ToLower(text)]; ok {
		text = character
	}
	if len(text) != 1 || text[0] >= 0x80 || strings.ContainsAny(text, "\"\r\n\x00") {
		return errors.New("give one ASCII character other than a quote or line end, or tab, comma, semicolon, bar or space")
	}
	o.Separator = text[0]
	return nil
}

func (o *Options) setDecimal(text string) error {
	switch strings.ToLower(text) {
	case ".", "point", "dot":
		o.Decimal = decimal.Point
	case ",", "comma":
		o.Decimal = decimal.Comma
	default:
		return errors.New("give point or comma")
	}
	return nil
}
