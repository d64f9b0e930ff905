// Package mediawiki reads the articles of a wiki's XML dump, and of the files that
// WikiExtractor makes of one.
package mediawiki

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Dump is the XML that MediaWiki exports.
var Dump = format.Format{
	Name:      "mediawiki",
	Extracts:  true,
	Recognize: recognizeDump,
	NewReader: func(budget *memory.Budget) format.Reader {
		return &dumpReader{row: record.Single{Buffer: record.Buffer{Budget: budget}}}
	},
	Noun: "pages",
}

const (
	textColumn = iota
	titleColumn
	idColumn
	dateColumn
)

var columns = record.Columns{"text", "title", "id", "date"}

// longestPage is four times what MediaWiki allows.
const longestPage = 8 << 20

// recognizeDump lets threads share a file only if a page's text cannot hold a tag.
func recognizeDump(part *source.Part, request *format.Request) format.Match {
	root := markup.RootOf(part.Head())
	switch {
	case string(root) != "mediawiki" && (string(root) != "page" || request.Format == ""):
		return format.Match{}
	case bytes.Contains(part.Head(), []byte(cdata)), bytes.Contains(part.Head(), []byte(comment)):
		return format.Match{Evidence: format.ByContent, Sharing: format.Unshared}
	}
	return format.Match{Evidence: format.ByContent, Sharing: format.Anywhere}
}

type dumpReader struct {
	tagScanner
	in    *format.Input
	page  page
	prose stripper
	row   record.Single
}

// page holds the last revision.
type page struct {
	title, namespace, id, date, model, text []byte
	isRedirect, isInRevision, isTooLong     bool
}

func (r *dumpReader) Open(in *format.Input) (*format.Layout, error) {
	root := string(markup.RootOf(in.Head()))
	if root != "mediawiki" && root != "page" && len(bytes.TrimSpace(in.Head())) > 0 {
		return nil, in.Refuse("it is no MediaWiki dump, nor a file of WikiExtractor's")
	}
	r.in, r.prose.site = in, siteOf(in.Head())
	r.tagScanner = tagScanner{Cursor: format.NewCursor(in.Part, beforeTag)}
	r.row.Open(in.Name, len(columns), r.Where)
	return &format.Layout{Columns: columns}, nil
}

func (r *dumpReader) Select([]int) {}

func (r *dumpReader) Close() {
	r.row.Shrink()
	r.page, r.prose = page{}, stripper{}
}

func (r *dumpReader) Next() (*record.Row, error) {
	for {
		name, err := r.nextTag(false)
		if err != nil {
			return nil, err
		} else if string(name) != "page" {
			continue
		}
		if err := r.readPage(); errors.Is(err, io.EOF) {
			return nil, r.in.EndsInside(r.Where(0), "the page "+record.Quote(r.page.title))
		} else if err != nil {
			return nil, err
		}
		p := &r.page
		if !p.isArticle(&r.prose.site) {
			continue
		}
		if p.isTooLong {
			return nil, r.row.Row.Errorf("the page %s is longer than %s", record.Quote(p.title), memory.Size(longestPage))
		}
		r.row.Begin()
		r.row.Set(titleColumn, p.title)
		r.row.Set(idColumn, bytes.TrimSpace(p.id))
		r.row.Set(dateColumn, bytes.TrimSpace(p.date))
		r.row.Fill(textColumn, len(p.text), func(data []byte) []byte { return r.prose.appendProse(data, p.text) })
		return r.row.End(), nil
	}
}

// readPage reads from <page> to </page>.
func (r *dumpReader) readPage() error {
	p := &r.page
	*p = page{title: p.title[:0], id: p.id[:0], date: p.date[:0], text: p.text[:0]}
	for {
		name, err := r.nextTag(true)
		if err != nil {
			return err
		}
		switch string(name) {
		case "/page":
			return nil
		case "page":
			return fmt.Errorf("%s: the page %s has no </page>; the file is damaged", r.Where(0), record.Quote(p.title))
		case "redirect":
			p.isRedirect = true
		case "revision":
			p.isInRevision, p.isTooLong, p.model, p.text = true, false, nil, p.text[:0]
		}
		if value := p.valueOf(name); value != nil {
			if *value, err = r.appendContent((*value)[:0], longestPage); err != nil {
				return err
			}
			p.isTooLong = p.isTooLong || len(*value) > longestPage
		}
	}
}

// valueOf returns where an element's content belongs. A revision may have more
// slots than its main one, whose elements come first.
func (p *page) valueOf(name []byte) *[]byte {
	switch {
	case string(name) == "content", string(name) == "/revision":
		p.isInRevision = false
	case !p.isInRevision && string(name) == "title":
		return &p.title
	case !p.isInRevision && string(name) == "ns":
		return &p.namespace
	case !p.isInRevision && string(name) == "id" && len(p.id) == 0:
		return &p.id
	case p.isInRevision && string(name) == "timestamp":
		return &p.date
	case p.isInRevision && string(name) == "model":
		return &p.model
	case p.isInRevision && string(name) == "text":
		return &p.text
	}
	return nil
}

// isArticle goes by the title and the text in dumps that are too old to say.
func (p *page) isArticle(s *site) bool {
	const redirect = "#redirect"
	start := bytes.TrimSpace(p.text)
	if p.isRedirect || bytes.EqualFold(start[:min(len(start), len(redirect))], []byte(redirect)) {
		return false
	}
	if len(p.model) > 0 && string(bytes.TrimSpace(p.model)) != "wikitext" {
		return false
	}
	if len(p.namespace) > 0 {
		return string(bytes.TrimSpace(p.namespace)) == "0"
	}
	return s.namespaceOf(p.title) == 0
}

var beforeTag = chunk.Boundary{Unit: "element", First: func(text []byte) int {
	if len(text) > 0 {
		if at := bytes.IndexByte(text[1:], '<'); at >= 0 {
			return at + 1
		}
	}
	return -1
}}
