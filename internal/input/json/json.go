// Package json reads records of JSON: one a line, the elements of an array, or
// indented objects.
package json

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format is JSON. Only JSON Lines can be shared.
var Format = format.Format{
	Name:      "json",
	Recognize: recognize,
	NewReader: func(budget *memory.Budget) format.Reader { return &reader{data: record.Buffer{Budget: budget}} },
	Survey:    survey,
	Settle:    settle,
	Noun:      "records",
}

// shape is how a file lays its records out.
type shape uint8

const (
	notJSON shape = iota
	lines
	other // an array, indented objects, or objects whose start does not show the field
)

func recognize(part *source.Part, request *format.Request) format.Match {
	found, evidence := shapeByName(part, request), format.ByName
	if found == notJSON && (request.WantsRecords() || part.Extension != ".txt") {
		found, evidence = guess(part, request), format.ByContent
		if found == other && !request.IsTable {
			evidence = format.Fallback // it has not shown the field
		}
	}
	isRevised := !request.IsTable && strings.HasSuffix(strings.ToLower(request.Fields[0].Name), "."+textOfPart)
	switch {
	case found == notJSON && lacksOnlyTheField(part, request):
		return format.Match{Evidence: format.ByContent, Sharing: format.Anywhere, Revised: true}
	case found == notJSON:
		return format.Match{}
	case found == other:
		return format.Match{Evidence: evidence, Sharing: format.Unshared, Revised: isRevised}
	case request.IsTable: // for its columns, and the lines of its bad rows
		return format.Match{Evidence: evidence, Sharing: format.Surveyed}
	}
	return format.Match{Evidence: evidence, Sharing: format.Anywhere, Revised: isRevised}
}

// lacksOnlyTheField reports whether a file is plainly JSON Lines, and not named as a
// text, so that it had better be refused than have its syntax counted as words.
func lacksOnlyTheField(part *source.Part, request *format.Request) bool {
	if request.AsWritten || slices.Contains([]string{".txt", ".log", ".md"}, part.Extension) || !Resembles(part) {
		return false
	}
	first, rest := chunk.CutLine(bytes.TrimSpace(part.Head()))
	var scanner Scanner
	scanner.Reset(first)
	for scanner.NextRecord(); scanner.NextMember(); {
		scanner.Value()
	}
	return scanner.Err() == nil && (firstMember().Match(rest) || len(rest) == 0 && part.Named)
}

var firstMember = lazy.Regexp(`^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:`)

// Resembles reports whether a file starts as records of JSON do.
func Resembles(part *source.Part) bool {
	start := part.Signature()
	return bytes.ContainsRune(start[:min(len(start), 64)], '{') && firstMember().Match(part.Head())
}

// MayBeLines reports whether a file starts with a record whose line is too long to show more.
func MayBeLines(part *source.Part) bool {
	line := firstLine(part)
	return bytes.HasPrefix(line, []byte("{")) && !part.IsHeadWhole() && len(line) == len(bytes.TrimSpace(part.Head()))
}

func shapeByName(part *source.Part, request *format.Request) shape {
	switch part.Extension {
	case ".jsonl", ".ndjson", ".jsonlines", ".ldjson":
		if line := firstLine(part); bytes.HasPrefix(line, []byte("[")) || string(line) == "{" {
			return other
		}
		return lines
	case ".jl": // Julia has it too
		if bytes.HasPrefix(firstLine(part), []byte(`{"`)) {
			return lines
		}
	case ".json":
		if guess(part, request) == lines {
			return lines
		}
		return other
	}
	return notJSON
}

// guess goes by a file's first line. Text that merely looks like JSON is common, so
// for documents that line must have the field, or the user must have named one.
func guess(part *source.Part, request *format.Request) shape {
	line := firstLine(part)
	switch {
	case len(line) == 0 || line[0] != '{' && line[0] != '[':
		return notJSON
	case request.IsTable:
		return guessTable(part, request, line)
	case request.IsTextNamed && (len(line) == 1 || bytes.HasPrefix(line, []byte("[{"))):
		return other
	}
	var scanner Scanner
	scanner.Reset(line)
	scanner.NextRecord()
	path := []byte(request.Fields[0].Name)
	firstStep, _, _ := bytes.Cut(path, []byte("."))
	hasField, members := false, 0
	for ; scanner.NextMember(); members++ {
		hasField = hasField || bytes.EqualFold(scanner.Name(), path) || bytes.EqualFold(scanner.Name(), firstStep)
		scanner.Value()
	}
	goesOn := members > 0 && !part.IsHeadWhole() && bytes.HasSuffix(bytes.TrimSpace(part.Head()), line)
	switch {
	case hasField && (goesOn || scanner.Err() == nil):
		return lines
	case goesOn || request.IsTextNamed && members > 0:
		return other
	}
	return notJSON
}

var recordStart = lazy.Regexp(`^\s*(\[\s*)?\{\s*["}]`)

// guessTable is content with any record.
func guessTable(part *source.Part, request *format.Request, line []byte) shape {
	switch {
	case request.Separator != 0 && part.Extension != ".json", !recordStart().Match(part.Head()):
		return notJSON
	case request.ResultColumns != nil && bytes.ContainsRune(line, '\t'): // a word such as {"a": and its count
		return notJSON
	case line[0] == '[' || len(line) == 1:
		return other
	}
	return lines
}

// firstLine returns the first line that is not blank, trimmed.
func firstLine(part *source.Part) []byte {
	line, _ := chunk.CutLine(bytes.TrimSpace(part.Head()))
	return bytes.TrimSpace(line)
}
