package mediawiki

import (
	"bytes"
	"fmt"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Extracted is WikiExtractor's <doc> elements. They are not XML: old versions escape nothing.
var Extracted = format.Format{
	Name:     Dump.Name,
	Extracts: true,
	Recognize: func(part *source.Part, _ *format.Request) format.Match {
		if line, _ := chunk.CutLine(bytes.TrimSpace(part.Head())); !isDocLine(line) {
			return format.Match{}
		}
		return format.Match{Evidence: format.ByContent, Sharing: format.Anywhere}
	},
	NewReader: func(budget *memory.Budget) format.Reader {
		return &extractedReader{row: record.Single{Buffer: record.Buffer{Budget: budget}}}
	},
	Noun: "pages",
}

const (
	docStart = `<doc id="`
	docEnd   = "</doc>"
	blank    = " \t\r\n\ufeff"
)

func isDocLine(line []byte) bool {
	return bytes.HasPrefix(line, []byte(docStart)) && bytes.Contains(line, []byte(` title="`)) &&
		bytes.HasSuffix(bytes.TrimSpace(line), []byte(">"))
}

// betweenDocs cuts only where one line ends a document and the next starts one, so
// that a text may hold either.
var betweenDocs = chunk.Boundary{Unit: "page", First: nextDoc}

func nextDoc(text []byte) int {
	const longestGap = 64
	for at := 0; ; at += len(docStart) {
		length := bytes.Index(text[at:], []byte(docStart))
		if length < 0 {
			return -1
		}
		at += length
		before := text[max(at-longestGap, 0):at]
		ended := bytes.TrimRight(before, blank)
		if len(ended) < len(before) && bytes.HasSuffix(ended, []byte(docEnd)) {
			return at
		}
	}
}

type extractedReader struct {
	format.Cursor
	in        *format.Input
	row       record.Single
	unescaped []byte
}

func (r *extractedReader) Open(in *format.Input) (*format.Layout, error) {
	r.in, r.Cursor = in, format.NewCursor(in.Part, betweenDocs)
	r.row.Open(in.Name, len(columns), r.Where)
	return &format.Layout{Columns: columns}, nil
}

func (r *extractedReader) Select([]int) {}

func (r *extractedReader) Close() {
	r.row.Shrink()
	r.unescaped = nil
}

var docLine = lazy.Regexp(`^<doc id="([^"]*)"(?:.*? title="(.*?)"(?: \w+="[^"]*")*)?\s*>\s*$`)

func (r *extractedReader) Next() (*record.Row, error) {
	for len(r.Rest) == 0 {
		if err := r.Fill(false); err != nil {
			return nil, err
		}
		r.Rest = bytes.TrimLeft(r.Rest, blank)
	}
	doc := r.Rest
	if end := nextDoc(doc); end >= 0 {
		doc = doc[:end]
	}
	line, text := chunk.CutLine(doc)
	text, isClosed := bytes.CutSuffix(bytes.TrimRight(text, blank), []byte(docEnd))
	if !isClosed {
		return nil, r.in.EndsInside(r.Where(0), "this page")
	}
	attributes := docLine().FindSubmatch(line)
	if attributes == nil {
		return nil, fmt.Errorf(`%s: the line is not <doc id="…" title="…">; the file is damaged`, r.Where(0))
	}
	r.Rest = r.Rest[len(doc):]
	r.row.Begin()
	r.row.Set(idColumn, attributes[1])
	r.row.Set(titleColumn, markup.AppendUnescaped(nil, attributes[2]))
	r.unescaped = markup.AppendUnescaped(r.unescaped[:0], text)
	r.row.Fill(textColumn, len(text), func(data []byte) []byte { return appendWithoutTags(data, r.unescaped) })
	return r.row.End(), nil
}
