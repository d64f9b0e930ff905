// Package markup turns HTML and XML into the text that a reader would see.
package markup

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/memory"
)

type stripper struct {
	name   string
	tokens *html.Tokenizer
	isXML  bool
	hidden bool // the next text is a script or a style
	unread []byte
}

// NewReader drops the tags, comments, scripts and styles of UTF-8 markup and
// decodes its entities. Tags of HTML that set off a block end a line or a
// paragraph, those within a line leave words whole, and all others part words.
func NewReader(name string, markup io.Reader, isXML bool) io.Reader {
	s := newStripper(markup, isXML)
	s.name = name
	s.tokens.SetMaxBuf(chunk.LongestRecord)
	return s
}

// Append appends the text of a fragment of HTML to dst.
func Append(dst, markup []byte) []byte {
	if bytes.IndexByte(markup, '<') < 0 && bytes.IndexByte(markup, '&') < 0 {
		return append(dst, markup...)
	}
	s := newStripper(bytes.NewReader(markup), false)
	for {
		text, err := s.next()
		if dst = append(dst, text...); err != nil {
			return dst
		}
	}
}

func newStripper(markup io.Reader, isXML bool) *stripper {
	tokens := html.NewTokenizer(markup)
	tokens.AllowCDATA(true)
	return &stripper{tokens: tokens, isXML: isXML}
}

func (s *stripper) Read(p []byte) (n int, err error) {
	for len(s.unread) == 0 && err == nil {
		s.unread, err = s.next()
	}
	if errors.Is(err, html.ErrBufferExceeded) {
		err = fmt.Errorf("%s: a tag, or the text between two, is longer than %s; --strip-markup=false reads the file as it is", s.name, memory.Size(chunk.LongestRecord))
	}
	n = copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, err
}

var space, lineEnd, paragraphEnd = []byte(" "), []byte("\n"), []byte("\n\n")

// next returns the text that the next token stands for.
func (s *stripper) next() ([]byte, error) {
	token, wasHidden := s.tokens.Next(), s.hidden
	s.hidden = false
	switch token {
	case html.ErrorToken:
		return nil, s.tokens.Err()
	case html.TextToken:
		if wasHidden {
			return nil, nil
		}
		return s.tokens.Text(), nil
	case html.CommentToken, html.DoctypeToken:
		return nil, nil
	}
	name, _ := s.tokens.TagName()
	tag := atom.Lookup(name)
	if s.hidden = token == html.StartTagToken && (tag == atom.Script || tag == atom.Style); !s.hidden {
		s.tokens.NextIsNotRawText() // <title> and <noscript> may hold tags, and <script/> holds nothing
	}
	return s.separator(tag, name), nil
}

func (s *stripper) separator(tag atom.Atom, name []byte) []byte {
	switch tag {
	case atom.P, atom.Div, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Title, atom.Head, atom.Body,
		atom.Blockquote, atom.Pre, atom.Ul, atom.Ol, atom.Dl, atom.Li, atom.Dt, atom.Dd, atom.Table, atom.Tr, atom.Caption,
		atom.Hr, atom.Section, atom.Article, atom.Aside, atom.Header, atom.Footer, atom.Nav, atom.Main,
		atom.Figure, atom.Figcaption, atom.Address, atom.Form:
		return paragraphEnd
	case atom.Br:
		return lineEnd
	case atom.A, atom.Abbr, atom.B, atom.Bdi, atom.Bdo, atom.Big, atom.Cite, atom.Code, atom.Del, atom.Dfn, atom.Em, atom.Font,
		atom.I, atom.Ins, atom.Kbd, atom.Mark, atom.Nobr, atom.S, atom.Samp, atom.Small, atom.Span, atom.Strike, atom.Strong,
		atom.Sub, atom.Tt, atom.U, atom.Var, atom.Wbr:
		if !s.isXML {
			return nil
		}
	}
	if string(name) == "hi" { // TEI's highlighting
		return nil
	}
	return space
}
