// Package markup turns HTML and XML into the text that a reader would see. It
// drops tags, comments, scripts and styles, and decodes entities. Like a browser,
// it accepts any text.
package markup

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

// Append appends the text of a fragment of HTML to dst.
func Append(dst, markup []byte) []byte {
	dst, _ = stripper{isWhole: true}.strip(dst, markup)
	return dst
}

// AppendUnescaped appends text with its entities decoded.
func AppendUnescaped(dst, text []byte) []byte { return appendText(dst, text) }

// Reader gives the text of a file of UTF-8 markup. Reset prepares its zero value.
type Reader struct {
	stripper
	tei    *teiText // nil for other markup
	name   string
	from   io.Reader
	held   []byte // markup that is read, from a tag that is not complete yet
	text   []byte
	unread []byte
}

// readSize is how much markup is read at a time.
const readSize = 64 << 10

// Reset starts on a file, and keeps the buffers unless they have grown large.
func (r *Reader) Reset(name string, markup io.Reader, isXML bool) {
	if cap(r.held) > 4*readSize {
		*r = Reader{}
	}
	*r = Reader{stripper: stripper{isXML: isXML}, name: name, from: markup, held: r.held[:0], text: r.text}
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.isWhole {
			return 0, io.EOF
		} else if err := r.stripMore(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *Reader) stripMore() error {
	kept := len(r.held)
	if kept >= chunk.LongestRecord {
		return fmt.Errorf("%s: a tag, comment or script is longer than %s; --strip-markup=false reads the file as it is",
			r.name, memory.Size(chunk.LongestRecord))
	}
	more := max(readSize, kept) // doubling keeps the searches for a long one's end few
	r.held = slices.Grow(r.held, more)
	n, err := chunk.Fill(r.from, r.held[kept:kept+more])
	r.isWhole = errors.Is(err, io.EOF)
	if err != nil && !r.isWhole {
		return err
	}
	var rest []byte
	if r.tei == nil {
		r.text, rest = r.strip(r.text[:0], r.held[:kept+n])
	} else if r.text, rest, err = r.tei.strip(r.stripper, r.text[:0], r.held[:kept+n]); err != nil {
		return err
	}
	r.held, r.unread = append(r.held[:0], rest...), r.text
	return nil
}

type stripper struct {
	isXML   bool
	isWhole bool // no more markup follows
}

// strip appends the text of markup to dst, and returns the end of it that cannot
// be understood without what follows.
func (s stripper) strip(dst, markup []byte) (text, rest []byte) {
	for {
		start := bytes.IndexByte(markup, '<')
		if start < 0 {
			start = s.safeEnd(markup)
			return appendText(dst, markup[:start]), markup[start:]
		}
		dst, markup = appendText(dst, markup[:start]), markup[start:]
		next, isComplete := s.tokenAt(markup)
		if !isComplete && !s.isWhole {
			return dst, markup
		}
		dst, markup = append(appendText(dst, next.text), next.separator...), next.rest
	}
}

// longestEntity is more than the longest name, with its & and semicolon.
const longestEntity = 40

// safeEnd returns the length of text without an entity that may be cut short.
func (s stripper) safeEnd(text []byte) int {
	tail := max(len(text)-longestEntity, 0)
	if last := bytes.LastIndexByte(text[tail:], '&'); last >= 0 && !s.isWhole {
		return tail + last
	}
	return len(text)
}

// appendText decodes entities.
func appendText(dst, text []byte) []byte {
	for len(text) > 0 {
		start := bytes.IndexByte(text, '&')
		if start < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:start]...), text[start:]
		end := 1
		for end < min(len(text), longestEntity) && text[end-1] != ';' && text[end] != '&' {
			end++
		}
		dst, text = append(dst, entity(text[:end])...), text[end:]
	}
	return dst
}

// entity decodes the entity that text starts with. The commonest cost no allocation.
func entity(text []byte) string {
	switch string(text) {
	case "&amp;":
		return "&"
	case "&lt;":
		return "<"
	case "&gt;":
		return ">"
	case "&quot;":
		return `"`
	case "&nbsp;":
		return "\u00a0"
	}
	return html.UnescapeString(string(text))
}
