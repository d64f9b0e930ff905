// Package gutenberg reads Project Gutenberg's books without their header and licence.
package gutenberg

import (
	"bytes"
	"regexp"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format is used only when it is named, since its files are plain text too.
var Format = format.Format{
	Name:     "gutenberg",
	Extracts: true,
	Recognize: func(_ *source.Part, request *format.Request) format.Match {
		if request.Format == "" {
			return format.Match{}
		}
		return format.Match{Evidence: format.Fallback, Sharing: format.Unshared}
	},
	Advise:    advise,
	NewFilter: format.ByLines(func(part *source.Part) format.LineFilter { return &book{part: part} }),
}

var (
	header = lazy.Regexp(`(?im)^\W*((the )?project gutenberg('s)? e-?(book|text)|` +
		`start of th(e|is) project gutenberg)`)
	startMark = lazy.Regexp(`(?i)^\*{3,} ?START OF (TH(E|IS) )?(COPYRIGHTED )?PROJECT GUTENBERG`)
	endMark   = lazy.Regexp(`(?i)^\*{3,} ?END OF (TH(E|IS) )?(COPYRIGHTED )?PROJECT GUTENBERG`)
	// Until about 2003 the licence came first, and a plain sentence last.
	oldStartMark = lazy.Regexp(`(?i)^\*END[* ]THE SMALL PRINT`)
	oldEndMark   = lazy.Regexp(`(?i)^\W*End of (th(e|is) )?Project Gutenberg`)
)

func advise(part *source.Part) {
	head := part.Head()
	hasName := bytes.Contains(head, []byte("Gutenberg")) || bytes.Contains(head, []byte("GUTENBERG"))
	if hasName && header().Match(head) {
		part.Warn("gutenberg", func() string {
			return part.Name + " is read with Project Gutenberg's header and licence; " +
				"--input-format gutenberg leaves them out"
		})
	}
}

// book may be several, one after the other.
type book struct {
	part       *source.Part
	hasText    bool
	hasStarted bool
	end        *regexp.Regexp // nil outside the marks
	isMarkOpen bool           // the start mark may go on in the next line
}

func (b *book) Line(text, line []byte) ([]byte, error) {
	trimmed := bytes.TrimLeft(bytes.TrimSpace(line), "\ufeff")
	isStarred := bytes.HasPrefix(trimmed, []byte("*"))
	if isStarred {
		trimmed = bytes.Join(bytes.Fields(trimmed), []byte(" "))
	}
	b.hasText = b.hasText || len(trimmed) > 0
	switch {
	case isStarred && startMark().Match(trimmed):
		b.hasStarted, b.end, b.isMarkOpen = true, endMark(), !bytes.HasSuffix(trimmed, []byte("*"))
	case isStarred && !b.hasStarted && oldStartMark().Match(trimmed):
		b.hasStarted, b.end = true, oldEndMark()
	case b.end == nil:
	case (isStarred || b.end == oldEndMark()) && b.end.Match(trimmed):
		b.end = nil
	case b.isMarkOpen && bytes.HasSuffix(trimmed, []byte("***")):
		b.isMarkOpen = false
	default:
		b.isMarkOpen = false
		text = append(append(text, line...), '\n')
	}
	return text, nil
}

func (b *book) End(text []byte) ([]byte, error) {
	if b.hasText && !b.hasStarted {
		return text, b.part.Refuse("it has no line *** START OF THE PROJECT GUTENBERG EBOOK; " +
			"--input-format text reads all of it")
	}
	if b.end != nil {
		b.part.Warn("gutenberg end", func() string {
			return b.part.Name + " has no line *** END OF THE PROJECT GUTENBERG EBOOK, and was read to its end"
		})
	}
	return text, nil
}
