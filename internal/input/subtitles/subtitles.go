// Package subtitles reads the cues of SRT and WebVTT files.
package subtitles

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format is a file of cues, which is one document.
var Format = format.Format{
	Name:      "subtitles",
	Extracts:  true,
	Recognize: recognize,
	NewFilter: format.ByLines(func(part *source.Part) format.LineFilter {
		return &parser{part: part, isWebVTT: isWebVTT(part.Head()), startsBlock: true}
	}),
}

const arrow = "-->"

func recognize(part *source.Part, _ *format.Request) format.Match {
	head := bytes.TrimSpace(part.Head())
	first, rest := chunk.CutLine(head)
	if isNumber(first) {
		first, _ = chunk.CutLine(bytes.TrimSpace(rest))
	}
	if _, isCue := timingOf(first); isCue || isWebVTT(head) {
		return format.Match{Evidence: format.ByContent, Sharing: format.Unshared}
	}
	if (part.Extension == ".srt" || part.Extension == ".vtt") && bytes.Contains(head, []byte(arrow)) {
		return format.Match{Evidence: format.ByName, Sharing: format.Unshared}
	}
	return format.Match{}
}

func isWebVTT(head []byte) bool {
	head = bytes.TrimSpace(head)
	line, rest := chunk.CutLine(head)
	return startsWithWord(line, "WEBVTT") && (len(line) == len("WEBVTT") || bytes.Contains(rest, []byte(arrow)))
}

func startsWithWord(line []byte, word string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(word))
	return ok && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t')
}

func isNumber(line []byte) bool {
	line = bytes.TrimLeft(bytes.TrimSpace(line), "\ufeff") // of files that were joined
	return len(line) > 0 && !slices.ContainsFunc(line, func(c byte) bool { return c-'0' > 9 })
}

// parser goes by the lines of times, because real files have empty lines inside
// cues and none between them.
type parser struct {
	part        *source.Part
	isWebVTT    bool
	startsBlock bool // the next line follows an empty one
	isInComment bool
	hasCues     bool
	hasLines    bool
	label       []byte // a line that is the next cue's name if times follow, and otherwise text
	captions
}

func (p *parser) Line(text, line []byte) ([]byte, error) {
	trimmed := bytes.TrimSpace(line)
	startsBlock := p.startsBlock
	// In YouTube's cues a line of one space is text, and ends nothing.
	p.startsBlock = len(line) == 0 || len(trimmed) == 0 && (p.isInComment || len(p.label) > 0 || !p.isEmpty())
	if len(trimmed) == 0 {
		p.isInComment = false
		if p.isWebVTT { // only SRT is met with an empty line after a cue's number
			return text, p.takeLabel()
		}
		return text, nil
	}
	p.hasLines = true
	if times, ok := timingOf(trimmed); ok {
		p.label, p.hasCues, p.isInComment = p.label[:0], true, false
		return p.next(text, times), nil
	}
	if (startsBlock || len(p.label) > 0) && !p.isInComment && looksLikeTiming(trimmed) {
		return text, fmt.Errorf("%s is not a cue's times, such as 00:01:02,500 --> 00:01:04,000", record.Quote(line))
	}
	if err := p.takeLabel(); err != nil {
		return text, err
	}
	switch {
	case p.isInComment:
	case p.isWebVTT && startsBlock && startsOtherBlock(trimmed):
		p.isInComment = true
	case p.isWebVTT && startsBlock || isNumber(trimmed):
		p.label = append(p.label, trimmed...)
	case p.hasCues:
		return text, p.add(trimmed)
	}
	return text, nil
}

func startsOtherBlock(line []byte) bool {
	return slices.ContainsFunc([]string{"NOTE", "STYLE", "REGION", "WEBVTT", "\ufeffWEBVTT"},
		func(word string) bool { return startsWithWord(line, word) })
}

func (p *parser) takeLabel() error {
	label := p.label
	p.label = p.label[:0]
	if !p.hasCues {
		return nil
	}
	return p.add(label)
}

func (p *parser) End(text []byte) ([]byte, error) {
	if !p.hasCues && p.hasLines && !p.isWebVTT {
		return text, p.part.Refuse("it has no cues of SRT or WebVTT; --input-format text reads all of it")
	}
	if err := p.takeLabel(); err != nil {
		return text, fmt.Errorf("%s: %w", p.part.Name, err)
	}
	return p.next(text, timing{}), nil
}
