package mediawiki

import (
	"bytes"
	"slices"
	"strconv"
)

// deepest bounds the nesting of templates, tables and links. Deeper ones are text.
const deepest = 100

// stripper turns wikitext into prose, in passes that each take linear time. As in
// MediaWiki, what is opened and never closed is text.
type stripper struct {
	site          site
	first, second []byte // what the passes give
	open          []opening
	unclosed      []string // elements whose end tag the rest of the page lacks
}

// opening is a template, table or link that is not closed yet.
type opening struct {
	at     int // in the pass's result
	braces int
}

func (s *stripper) appendProse(dst, wikitext []byte) []byte {
	s.first = s.dropTemplates(s.first[:0], wikitext)
	s.second = s.dropTables(s.second[:0], s.first)
	s.first = s.resolveLinks(s.first[:0], s.second)
	return appendWithoutTags(dst, s.first)
}

// byteSet is faster than bytes.IndexAny, which builds its set in every call.
type byteSet [256]bool

func setOf(members string) (set *byteSet) {
	set = new(byteSet)
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// cut returns the text before the first member, and the rest.
func (s *byteSet) cut(text []byte) (before, rest []byte) {
	for i, c := range text {
		if s[c] {
			return text[:i], text[i:]
		}
	}
	return text, nil
}

// runOf returns how often text's first byte comes in a row.
func runOf(text []byte) int {
	length := 1
	for length < len(text) && text[length] == text[0] {
		length++
	}
	return length
}

var templateMarks = setOf("{}<")

// dropTemplates drops comments, references and other extensions' elements too.
func (s *stripper) dropTemplates(dst, text []byte) []byte {
	s.open, s.unclosed = s.open[:0], s.unclosed[:0]
	for {
		before, rest := templateMarks.cut(text)
		dst = append(dst, before...)
		switch {
		case len(rest) == 0:
			return dst
		case rest[0] == '<':
			dst, text = s.dropElement(dst, rest)
			continue
		}
		run := runOf(rest)
		text = rest[run:]
		if rest[0] == '}' {
			dst, run = s.closeTemplates(dst, run)
		} else if run >= 2 && len(s.open) < deepest {
			s.open = append(s.open, opening{at: len(dst), braces: run})
		}
		dst = append(dst, rest[:run]...)
	}
}

// closeTemplates uses up a run of closing braces: three for a parameter, two for a template.
func (s *stripper) closeTemplates(dst []byte, braces int) (_ []byte, left int) {
	for braces >= 2 && len(s.open) > 0 {
		inner := &s.open[len(s.open)-1]
		used := min(braces, inner.braces, 3)
		braces, inner.braces = braces-used, inner.braces-used
		dst = append(dst[:inner.at+inner.braces], ' ')
		if inner.braces < 2 {
			s.open = s.open[:len(s.open)-1]
		}
	}
	return dst, braces
}

// dropElement handles the < that text starts with.
func (s *stripper) dropElement(dst, text []byte) (_, rest []byte) {
	if bytes.HasPrefix(text, []byte(comment)) {
		_, rest, _ = bytes.Cut(text[len(comment):], []byte("-->"))
		return dst, rest
	}
	t := tagAt(text)
	if t.kind != hidden && t.kind != literal {
		return append(dst, '<'), text[1:]
	}
	var content []byte
	if rest = text[t.length:]; t.opens {
		content, rest = s.cutContent(rest, t.name)
	}
	if t.kind == hidden {
		return append(dst, ' '), rest
	}
	for _, c := range content {
		if literalMarks[c] { // an entity is safe from the later passes
			dst = append(strconv.AppendInt(append(dst, "&#"...), int64(c), 10), ';')
		} else {
			dst = append(dst, c)
		}
	}
	return dst, rest
}

var literalMarks = setOf("<[]{}|'_=*#:")

// cutContent returns no content if the element has no end tag.
func (s *stripper) cutContent(text []byte, name string) (content, rest []byte) {
	if slices.Contains(s.unclosed, name) {
		return nil, text
	}
	depth := 1
	for at := 0; ; at++ {
		length := bytes.IndexByte(text[at:], '<')
		if length < 0 {
			s.unclosed = append(s.unclosed, name)
			return nil, text
		}
		at += length
		switch t := tagAt(text[at:]); {
		case t.name != name:
		case t.closes && depth == 1:
			return text[:at], text[at+t.length:]
		case t.closes:
			depth--
		case t.opens && name == "table":
			depth++
		}
	}
}
