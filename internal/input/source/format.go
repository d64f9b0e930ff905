package source

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/jsonline"
)

// Format is how a part holds its documents.
type Format int

// The formats.
const (
	PlainText Format = iota
	Markup
	JSONLines
	OtherJSON // an array, indented objects, or objects whose start does not show the field
	SeparatedValues
	ParquetRows
)

// TextField returns the field or column that holds a record's text.
func (o *Options) TextField() string { return cmp.Or(o.Field, "text") }

// Format returns how the part holds its documents; every piece of a file gives
// the same answer.
func (p *Part) Format() Format { return formatOf(p, &p.reader.plan.Options) }

func formatOf(part *Part, options *Options) Format {
	switch {
	case options.Raw:
		return PlainText
	case part.Parquet:
		return ParquetRows
	}
	wantsRecords := options.Field != "" || options.IDField != "" || options.GroupField != ""
	switch part.Extension {
	case ".csv", ".tsv", ".tab", ".psv":
		if wantsRecords {
			return SeparatedValues
		}
	case ".jsonl", ".ndjson", ".jsonlines", ".ldjson":
		if line := firstLine(part); bytes.HasPrefix(line, []byte("[")) || string(line) == "{" {
			return OtherJSON
		}
		return JSONLines
	case ".jl": // Julia has it too
		if bytes.HasPrefix(firstLine(part), []byte(`{"`)) {
			return JSONLines
		}
	case ".json":
		if guessJSON(part, options) == JSONLines {
			return JSONLines
		}
		return OtherJSON
	}
	if wantsRecords || part.Extension != ".txt" {
		if format := guessJSON(part, options); format != PlainText {
			return format
		}
	}
	switch {
	case options.Field != "" && (part.Named || part.Extension == ""):
		return SeparatedValues
	case options.StripMarkup == On || options.StripMarkup == Unset && isMarkup(part.Extension):
		return Markup
	}
	return PlainText
}

func isMarkup(extension string) bool {
	return slices.Contains([]string{".html", ".htm", ".xhtml", ".xml"}, extension)
}

// guessJSON returns JSONLines, OtherJSON or PlainText, going by a file's first line.
func guessJSON(part *Part, options *Options) Format {
	line := firstLine(part)
	switch {
	case len(line) == 0 || line[0] != '{' && line[0] != '[':
		return PlainText
	case options.Field != "" && (len(line) == 1 || bytes.HasPrefix(line, []byte("[{"))):
		return OtherJSON
	}
	var scanner jsonline.Scanner
	scanner.Reset(line)
	scanner.NextRecord()
	field := options.TextField()
	firstStep, _, _ := strings.Cut(field, ".")
	hasField, members := false, 0
	for ; scanner.NextMember(); members++ {
		hasField = hasField || bytes.EqualFold(scanner.Name(), []byte(field)) || bytes.EqualFold(scanner.Name(), []byte(firstStep))
		scanner.Value()
	}
	goesOn := members > 0 && !part.IsHeadWhole() && bytes.HasSuffix(bytes.TrimSpace(part.Head()), line)
	switch {
	case hasField && (goesOn || scanner.Err() == nil):
		return JSONLines
	case goesOn || options.Field != "" && members > 0:
		return OtherJSON
	}
	return PlainText
}

// firstLine returns the first line that is not blank, trimmed.
func firstLine(part *Part) []byte {
	line, _ := chunk.CutLine(bytes.TrimSpace(part.Head()))
	return bytes.TrimSpace(line)
}
