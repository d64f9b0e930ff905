package markup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
)

// TEI is markup by the Text Encoding Initiative's guidelines, of which only <text> counts.
var TEI = format.Format{Name: Format.Name, Extracts: true, Recognize: recognizeTEI, NewFilter: newTEIFilter}

func recognizeTEI(part *source.Part, _ *format.Request) format.Match {
	switch string(RootOf(part.Head())) {
	case "TEI", "TEI.2", "teiCorpus", "teiCorpus.2":
		return format.Match{Evidence: format.ByContent, Sharing: format.Unshared}
	}
	return format.Match{}
}

// RootOf returns the name of the element that markup starts with, without its prefix, or nil.
func RootOf(head []byte) []byte {
	for {
		head = bytes.TrimLeft(head, " \t\r\n]>") // as a DOCTYPE's declarations end
		if len(head) == 0 || head[0] != '<' {
			return nil
		}
		if startsWithLetter(head[1:]) {
			return localName(head[1:])
		}
		next, _ := stripper{isXML: true, isWhole: true}.tokenAt(head)
		head = next.rest
	}
}

func localName(tag []byte) []byte {
	start, end := 0, 0
	for ; end < len(tag) && !endsName(tag[end]); end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	return tag[start:end]
}

func newTEIFilter() func(*source.Part, io.Reader) io.Reader {
	reader := new(Reader)
	return func(part *source.Part, text io.Reader) io.Reader {
		reader.Reset(part.Name, text, true)
		reader.tei = &teiText{part: part}
		return reader
	}
}

const (
	deepestTEI = 1000
	// longestGap bounds the white space that a break inside a word can take back.
	longestGap = 1 << 10
)

// teiText follows the elements of a TEI file.
type teiText struct {
	part          *source.Part
	declared      entities
	lines         int64     // line ends so far
	open          []element // from <text> inwards
	gap           []byte    // the end of the text so far, held back for a break inside a word
	isInWord      bool      // such a break is open
	isAfterPhrase bool      // the last thing was the end of a phrase
}

type element struct {
	name      string
	role      role
	isHidden  bool
	hasChosen bool // one of its alternatives was taken
}

// strip is stripper.strip for TEI.
func (t *teiText) strip(s stripper, dst, markup []byte) (text, rest []byte, err error) {
	text, rest, err = t.walk(s, dst, markup)
	place := func() string { return fmt.Sprintf("%s:%d", t.part.Name, t.lines+1) }
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", place(), err)
	}
	if s.isWhole && len(t.open) > 0 {
		if err := t.part.EndsInside(place(), "<text>"); !errors.Is(err, io.EOF) {
			return nil, nil, err
		}
	}
	return text, rest, nil
}

func (t *teiText) walk(s stripper, dst, markup []byte) (text, rest []byte, err error) {
	dst, rest = append(dst, t.gap...), markup
	for len(rest) > 0 && err == nil {
		start := bytes.IndexByte(rest, '<')
		if start < 0 {
			start = s.safeEnd(rest)
			dst, rest = t.appendText(dst, rest[:start]), rest[start:]
			break
		}
		dst, rest = t.appendText(dst, rest[:start]), rest[start:]
		next, isComplete := s.tokenAt(rest)
		if !isComplete && !s.isWhole {
			break
		}
		tag := rest[:len(rest)-len(next.rest)]
		switch rest = next.rest; {
		case !isComplete:
		case startsWithLetter(tag[1:]):
			dst, err = t.start(dst, tag)
		case bytes.HasPrefix(tag, []byte("</")):
			dst = t.end(dst, localName(tag[2:]))
		case len(t.open) == 0:
			t.declared.learn(tag)
		case next.separator == "<":
			dst = t.appendText(dst, tag)
		default:
			dst = t.appendText(dst, next.text)
		}
	}
	t.lines += chunk.CountLineEnds(markup[:len(markup)-len(rest)])
	if s.isWhole {
		return dst, rest, err
	}
	kept := len(withoutGap(dst))
	t.gap = append(t.gap[:0], dst[kept:]...)
	return dst[:kept], rest, err
}

// withoutGap takes off the white space and the hyphen at which a word may be broken.
func withoutGap(text []byte) []byte {
	least := max(len(text)-longestGap, 0)
	text = text[:least+len(bytes.TrimRight(text[least:], " \t\r\n"))]
	for _, hyphen := range [...]string{"-", "\u00ad", "\u2010", "¬", "⸗"} {
		if shorter, ok := bytes.CutSuffix(text, []byte(hyphen)); ok {
			return shorter
		}
	}
	return text
}

// inner returns the innermost element, if its content counts.
func (t *teiText) inner() *element {
	if len(t.open) == 0 || t.open[len(t.open)-1].isHidden {
		return nil
	}
	return &t.open[len(t.open)-1]
}

func (t *teiText) appendText(dst, text []byte) []byte {
	inner := t.inner()
	if inner == nil {
		return dst
	}
	if t.isInWord || endsLine(dst) {
		text = bytes.TrimLeft(text, " \t\r\n")
	}
	if len(text) == 0 || inner.role.holdsOnlyElements() && len(bytes.TrimSpace(text)) == 0 {
		return dst
	}
	t.isInWord, t.isAfterPhrase = false, false
	return t.declared.appendText(dst, text)
}

var insideWord = lazy.Regexp(`\sbreak\s*=\s*["']no["']`)

func (t *teiText) start(dst, tag []byte) ([]byte, error) {
	name := localName(tag[1:])
	if len(t.open) == 0 && string(name) != "text" {
		return dst, nil
	}
	next := element{name: string(name), role: roleOf(name), isHidden: len(t.open) > 0 && t.inner() == nil}
	if parent := t.inner(); parent != nil {
		next.isHidden = !parent.admits(next.role)
	}
	switch {
	case next.isHidden:
	case next.role.isBreak() && bytes.Contains(tag, []byte("break")) && insideWord().Match(tag):
		dst, t.isInWord = withoutGap(dst), true
	case next.role == phrase && t.isAfterPhrase:
		dst = t.separate(dst, " ")
	default:
		dst = t.separate(dst, next.role.separator())
	}
	if next.role.isBreak() || bytes.HasSuffix(tag, []byte("/>")) {
		return dst, nil
	}
	if len(t.open) == deepestTEI {
		return dst, fmt.Errorf("more than %d elements are open; close them, or give --input-format text", deepestTEI)
	}
	t.open = append(t.open, next)
	return dst, nil
}

// endsLine keeps the file's layout from making an empty line, which would end a paragraph.
func endsLine(text []byte) bool {
	for at := len(text) - 1; at >= max(len(text)-longestGap, 0); at-- {
		if text[at] != ' ' && text[at] != '\t' {
			return chunk.IsLineEnd(text[at])
		}
	}
	return false
}

// end closes an element, and any in it that were left open.
func (t *teiText) end(dst, name []byte) []byte {
	for at, closed := range slices.Backward(t.open) {
		if closed.name != string(name) {
			continue
		}
		t.open = t.open[:at]
		if closed.isHidden {
			return dst
		}
		t.isAfterPhrase = t.isAfterPhrase || closed.role == phrase
		return t.separate(dst, closed.role.separator())
	}
	return dst
}

func (t *teiText) separate(dst []byte, separator string) []byte {
	if t.isInWord || len(separator) == 1 && endsLine(dst) {
		return dst
	}
	return append(dst, separator...)
}
