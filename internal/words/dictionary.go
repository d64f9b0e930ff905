package words

import (
	"bytes"
	"math"
	"sync"
	"unicode"

	"github.com/rankfold/rankfold/internal/words/icu"
)

// stretchClasses make the standard rule find stretches: runs of any letters, Han and
// Hiragana too. ICU sees each by itself, so no cut between two can change a word.
var stretchClasses classTable

func classifyInStretch(r rune) class {
	c := classify(r)
	if c == alone || c == separator && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) { // 〇 is no letter
		return letter
	}
	return c
}

// mostStretches bounds a batch in which few stretches are for ICU.
const mostStretches = 2048

type stretch struct {
	start, end int
	isUnspaced bool
}

// batch gathers stretches, since a call of ICU costs as much as a short one.
type batch struct {
	breaker   *icu.Breaker
	stretches []stretch
	lines     []byte // the unspaced ones; ICU never looks past a line end
}

var batches = sync.Pool{New: func() any {
	fillCommonLetters()
	return &batch{breaker: icu.NewBreaker()}
}}

// dictionarySpans is Spans for a language without spaces.
func dictionarySpans(text []byte, yield func(start, end int) bool) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	for end := 0; end < len(text); {
		if end = b.gather(text, end); !b.spans(yield) {
			return
		}
	}
}

// gather starts a batch at text[from], and returns where it ends. A stretch that is longer than
// ICU's window stays alone, so that the windows start where it does.
func (b *batch) gather(text []byte, from int) (to int) {
	b.stretches, b.lines = b.stretches[:0], b.lines[:0]
	for to = from; len(b.stretches) < mostStretches; {
		s := nextStretch(text, to)
		if s.start == s.end {
			return len(text)
		}
		if s.isUnspaced {
			if len(b.lines) > 0 && len(b.lines)+s.end-s.start >= icu.Window {
				break
			}
			b.lines = append(append(b.lines, text[s.start:s.end]...), '\n')
		}
		b.stretches, to = append(b.stretches, s), s.end
	}
	return to
}

func nextStretch(text []byte, from int) stretch {
	start, end := stretchClasses.next(text, from)
	return stretch{start, end, startsWithCommonLetter(text[start:end]) || hasUnspaced(text[start:end])}
}

func hasUnspaced(text []byte) bool {
	for at, c := range text {
		if c >= 0xE0 { // all such letters take three bytes or four
			return bytes.ContainsFunc(text[at:], isUnspaced)
		}
	}
	return false
}

// commonLetters marks the unspaced letters of three bytes, under the low bits of those.
// It spares most words their decoding. The first batch fills it.
var commonLetters [16 << 6]uint64

var fillCommonLetters = sync.OnceFunc(func() {
	for _, block := range [][2]rune{{0xE00, 0xEFF}, {0x1000, 0x109F}, {0x1780, 0x17FF}, {0x3040, 0x30FF}} {
		for r := block[0]; r <= block[1]; r++ {
			if stretchClasses.of(r) == letter && isUnspaced(r) {
				commonLetters[r>>6] |= 1 << (r & 63)
			}
		}
	}
	for han := 0x4E00; han < 0xA000; han += 64 {
		commonLetters[han>>6] = math.MaxUint64
	}
})

// startsWithCommonLetter takes valid UTF-8.
func startsWithCommonLetter(text []byte) bool {
	return len(text) >= 3 && text[0]>>4 == 0xE && commonLetters[int(text[0]&15)<<6|int(text[1]&63)]>>(text[2]&63)&1 != 0
}

// spans yields the words of the batch, and reports whether yield always asked for more.
func (b *batch) spans(yield func(start, end int) bool) bool {
	rest, shift := b.stretches, 0 // from lines to the text
	startLine := func(at int) bool {
		for len(rest) > 0 {
			s := rest[0]
			if rest = rest[1:]; s.isUnspaced {
				shift = s.start - at
				break
			}
			if !yield(s.start, s.end) {
				return false
			}
		}
		return true
	}
	return startLine(0) && b.breaker.Segments(b.lines, func(start, end int) bool {
		if b.lines[start] == '\n' {
			return startLine(end)
		}
		if segment := b.lines[start:end]; !startsWithCommonLetter(segment) && !bytes.ContainsFunc(segment, startsWord) {
			return true
		}
		return yield(start+shift, end+shift)
	})
}

func startsWord(r rune) bool {
	c := stretchClasses.of(r)
	return c == letter || c == digit
}

func isUnspaced(r rune) bool { return scriptOf(r) != spaced }
