package mediawiki

import (
	"bytes"
	"fmt"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/markup"
)

const (
	cdata   = "<![CDATA["
	comment = "<!--"
)

// tagScanner reads the little of XML that a dump uses, from chunks that end before a <.
// Unlike encoding/xml it can start in the middle of a file.
type tagScanner struct {
	format.Cursor
	isEmpty bool // the last tag was an element by itself
}

// nextTag moves past the next tag, and returns its name, with the / of an end tag.
func (s *tagScanner) nextTag(isInPage bool) ([]byte, error) {
	for {
		if err := s.Fill(isInPage); err != nil {
			return nil, err
		}
		s.takeText()
		if len(s.Rest) == 0 {
			continue
		}
		if closer := s.openSection(); closer != "" {
			if _, err := s.appendSection(nil, closer, -1); err != nil {
				return nil, err
			}
			continue
		}
		end := 1
		for end < len(s.Rest) && s.Rest[end] != '>' && s.Rest[end] != '<' {
			end++
		}
		tag := s.Rest[1:end]
		s.Rest = bytes.TrimPrefix(s.Rest[end:], []byte(">"))
		tag, s.isEmpty = bytes.CutSuffix(tag, []byte("/"))
		for i, c := range tag {
			if c <= ' ' {
				return tag[:i], nil
			}
		}
		return tag, nil
	}
}

func (s *tagScanner) takeText() []byte {
	end := bytes.IndexByte(s.Rest, '<')
	if end < 0 {
		end = len(s.Rest)
	}
	text := s.Rest[:end]
	s.Rest = s.Rest[end:]
	return text
}

// openSection moves into a comment or CDATA, and returns what ends it.
func (s *tagScanner) openSection() (closer string) {
	if rest, ok := bytes.CutPrefix(s.Rest, []byte(cdata)); ok {
		s.Rest = rest
		return "]]>"
	}
	if rest, ok := bytes.CutPrefix(s.Rest, []byte(comment)); ok {
		s.Rest = rest
		return "-->"
	}
	return ""
}

// appendSection stops appending once dst is longer than limit.
func (s *tagScanner) appendSection(dst []byte, closer string, limit int) ([]byte, error) {
	for isClosed := false; !isClosed; {
		if err := s.Fill(true); err != nil {
			return dst, err
		}
		var text []byte
		text, s.Rest, isClosed = bytes.Cut(s.Rest, []byte(closer))
		if s.IsPast && bytes.Contains(text, []byte("<page")) { // the next piece has taken it for a page
			return dst, fmt.Errorf("%s: CDATA or a comment holds <page> where the file is cut into splits; "+
				"compress the file, so that one thread reads it", s.Where(0))
		}
		if len(dst) <= limit {
			dst = append(dst, text...)
		}
	}
	return dst, nil
}

// appendContent appends the text up to the next tag. It stops appending once dst
// is longer than limit.
func (s *tagScanner) appendContent(dst []byte, limit int) (_ []byte, err error) {
	for !s.isEmpty && err == nil {
		if text := s.takeText(); len(dst) <= limit {
			dst = markup.AppendUnescaped(dst, text)
		}
		if err := s.Fill(true); err != nil {
			return dst, err
		}
		switch closer := s.openSection(); closer {
		case "":
			return dst, nil
		case "-->":
			_, err = s.appendSection(nil, closer, -1)
		default:
			dst, err = s.appendSection(dst, closer, limit)
		}
	}
	return dst, err
}
