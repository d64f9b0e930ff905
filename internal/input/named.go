package input

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/usage"
)

// FormatName is the value of --input-format. It is empty for auto.
type FormatName string

const auto = "auto"

// AddFlag declares --input-format.
func (n *FormatName) AddFlag(flags *pflag.FlagSet) {
	defer usage.Inputs.Begin(flags)()
	flags.Var(n, "input-format", "read every file as `FORMAT`: "+formatNames())
}

// Set takes auto or a format's name, in any letter case.
func (n *FormatName) Set(text string) error {
	usual := map[string]string{
		"txt": "text", "jsonl": "json", "ndjson": "json", "tsv": "csv", "html": "markup", "xml": "markup",
		"tei": "markup", "wet": "warc", "srt": "subtitles", "vtt": "subtitles", "webvtt": "subtitles",
	}
	name := strings.ToLower(text)
	name = cmp.Or(usual[name], name)
	if name == auto {
		*n = ""
		return nil
	}
	for _, f := range formats {
		if f.Name == name {
			*n = FormatName(name)
			return nil
		}
	}
	return errors.New("give one of " + formatNames())
}

func (n *FormatName) String() string { return cmp.Or(string(*n), auto) }

// Type is for help.
func (*FormatName) Type() string { return "format" }

func formatNames() string {
	var names []string
	for _, f := range formats {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return auto + ", " + strings.Join(slices.Compact(names), ", ")
}
