package source

import (
	"bytes"
	"cmp"
	"slices"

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
	OtherJSON // an array, an indented object, or an object without text
	SeparatedValues
	ParquetRows
)

// TextField returns the field or column that holds a record's text.
func (o *Options) TextField() string { return cmp.Or(o.Field, "text") }

// Format returns how the part holds its documents; every piece of a file gives
// the same answer.
func (p *Part) Format() Format { return formatOf(p, &p.reader.plan.Options) }

// canCut reports whether the pieces of a text can be understood alone.
func canCut(part *Part, options *Options) bool {
	format := formatOf(part, options)
	return part.charset.CanStartMidway() && (format == JSONLines || format == PlainText && !options.WholeDocuments)
}

func formatOf(part *Part, options *Options) Format {
	wantsRecords := options.Field != "" || options.IDField != "" || options.GroupField != ""
	switch {
	case options.Raw:
		return PlainText
	case part.Parquet:
		return ParquetRows
	}
	switch part.Extension {
	case ".jsonl", ".ndjson", ".jsonlines", ".ldjson", ".jl", ".json":
		if format := formatOfJSON(part, options); format != PlainText {
			return format
		}
	case ".csv", ".tsv", ".tab", ".psv":
		if wantsRecords {
			return SeparatedValues
		}
	}
	switch {
	case (wantsRecords || part.Extension != ".txt") && looksLikeJSONLines(part, options):
		return JSONLines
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

// formatOfJSON tells JSON Lines from an array or an indented object.
func formatOfJSON(part *Part, options *Options) Format {
	line := firstLine(part)
	switch {
	case part.Extension == ".jl" && !bytes.HasPrefix(line, []byte(`{"`)): // Julia has it too
		return PlainText
	case bytes.HasPrefix(line, []byte("[")) || string(line) == "{":
		return OtherJSON
	case part.Extension == ".json" && !part.Named && !looksLikeJSONLines(part, options): // a folder's metadata
		return OtherJSON
	}
	return JSONLines
}

// looksLikeJSONLines reports whether a file of any name starts with a record of text.
func looksLikeJSONLines(part *Part, options *Options) bool {
	line := firstLine(part)
	if len(line) == 0 || line[0] != '{' {
		return false
	}
	var scanner jsonline.Scanner
	scanner.Reset(line)
	scanner.NextRecord()
	hasField, members := options.Field != "", 0
	for ; scanner.NextMember(); members++ {
		hasField = hasField || bytes.EqualFold(scanner.Name(), []byte(options.TextField()))
		scanner.Value()
	}
	if !part.IsHeadWhole() && bytes.HasSuffix(bytes.TrimSpace(part.Head()), line) {
		return members > 0 // the record goes on past the head
	}
	return hasField && scanner.Err() == nil
}

// firstLine returns the first line that is not blank, trimmed.
func firstLine(part *Part) []byte {
	line, _ := chunk.CutLine(bytes.TrimSpace(part.Head()))
	return bytes.TrimSpace(line)
}
