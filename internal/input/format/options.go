package format

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

// Options say how to read a table where the file does not. The zero value
// finds out everything from the file.
type Options struct {
	Separator   byte
	NoHeader    bool
	NoQuotes    bool
	Decimal     byte // the decimal mark
	SkipBadRows bool
	// Need holds the columns, by name or number, that every file must have.
	// Names among them also tell the header from a title above it.
	Need []string
	// Only promises that no other columns are looked at.
	Only bool
	// Types asks for the types of the columns, which takes one more reading of JSON Lines.
	Types bool
	// ResultColumns says that jobs wrote the files, which so have no titles or comments,
	// and end each row in a number. It names the columns of those without a header.
	ResultColumns []string
}

// AddFlags declares the flags that set the options.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	defer usage.Inputs.Begin(flags)()
	flags.Var(characterFlag{&o.Separator, parseSeparator}, "separator",
		"cells are separated by this `CHARACTER`, or tab (default: found from the file)")
	flags.BoolVar(&o.NoHeader, "no-header", o.NoHeader, "the first row is data; columns go by number from 1")
	flags.BoolVar(&o.NoQuotes, "no-quotes", o.NoQuotes, `read " as an ordinary character`)
	flags.Var(characterFlag{&o.Decimal, parseDecimalMark}, "decimal",
		"the decimal `MARK` is point or comma (default: found from the file)")
	flags.BoolVar(&o.SkipBadRows, "skip-bad-rows", o.SkipBadRows,
		"leave out rows that cannot be read, and say how many")
}

type characterFlag struct {
	value *byte
	parse func(string) (byte, error)
}

func (f characterFlag) Type() string { return "character" }

func (f characterFlag) String() string { return strings.Trim(string(rune(*f.value)), "\x00") }

func (f characterFlag) Set(text string) (err error) {
	*f.value, err = f.parse(text)
	return err
}

func parseSeparator(text string) (byte, error) {
	names := map[string]byte{
		"tab": '\t', `\t`: '\t', "comma": ',', "semicolon": ';', "bar": '|', "pipe": '|', "space": ' ',
	}
	if character, ok := names[strings.ToLower(text)]; ok {
		return character, nil
	}
	if len(text) != 1 || !CanSeparate(text[0]) {
		return 0, errors.New("give one ASCII character other than a quote or line end, " +
			"or tab, comma, semicolon, bar or space")
	}
	return text[0], nil
}

// CanSeparate reports whether c may stand between cells.
func CanSeparate(c byte) bool { return c != 0 && c < 0x80 && c != '"' && !chunk.IsLineEnd(c) }

func parseDecimalMark(text string) (byte, error) {
	switch strings.ToLower(text) {
	case ".", "point", "dot":
		return '.', nil
	case ",", "comma":
		return ',', nil
	}
	return 0, errors.New("give point or comma")
}
