package words

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"

	uax29 "github.com/clipperhouse/uax29/v2/words"
)

// Scanner applies a Rule to text. Each thread needs its own.
type Scanner struct {
	rule       *Rule
	folder     folder
	stemmer    *stemmer // or nil
	start, end int

	tooLong, noticed uint64
	census           census
	takesCensus      bool
}

// NewScanner returns a Scanner for the rule.
func (r *Rule) NewScanner() *Scanner {
	s := &Scanner{rule: r, folder: r.newFolder(), takesCensus: r.kind != spaceRule && r.kind != patternRule && !r.dictionary}
	if r.Stems() {
		s.stemmer = &stemmer{algorithm: r.algorithm, stems: map[string][]byte{}}
	}
	return s
}

// Words yields the folded words of text, or their stems, without the stop words. A
// word is valid until the next, and must not be changed.
func (s *Scanner) Words(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { s.scan(text, 1, yield) }
}

// Tally calls visit for each word of a text that stands in the input the given
// number of times, which only Report needs to know.
func (s *Scanner) Tally(text []byte, times uint64, visit func(word []byte)) {
	s.scan(text, times, func(word []byte) bool {
		visit(word)
		return true
	})
}

// Span returns where in its text the latest word was written.
func (s *Scanner) Span() (start, end int) { return s.start, s.end }

func (s *Scanner) scan(text []byte, times uint64, yield func([]byte) bool) {
	s.rule.Spans(text, func(start, end int) bool {
		s.start, s.end = start, end
		word := s.Accept(text[start:end], times)
		return len(word) == 0 || yield(word)
	})
}

// Accept folds one word from Rule.Spans that stands in the input the given
// number of times. The result is empty if the word does not count.
func (s *Scanner) Accept(written []byte, times uint64) []byte {
	word, size := s.folder.fold(written)
	if first, _ := utf8.DecodeRune(written); first >= 0xE00 && first < 0x1800 && s.takesCensus && scriptOf(first) != spaced {
		s.census.bytes[scriptOf(first)] += uint64(min(size, Longest)) * times // a reader may have shortened a longer one
		s.noticed++
	}
	switch {
	case size > Longest:
		s.tooLong += times
		s.noticed++
		return nil
	case s.rule.Stops(word):
		return nil
	case s.stemmer != nil:
		return s.stemmer.stem(word)
	}
	return word
}

// Survey notes the scripts of the next text, for UnspacedWarning. It reads little of it.
func (s *Scanner) Survey(text []byte) {
	if s.takesCensus {
		s.census.sample(text)
	}
}

// Reporter takes what a Scanner noticed; *engine.Task is one.
type Reporter interface {
	WarnCountFrom(least int64, format string, n int64)
}

// Noticed returns a number that rises with each word that a warning would count.
func (s *Scanner) Noticed() uint64 { return s.noticed }

// Report hands over what was noticed since the last call.
func (s *Scanner) Report(to Reporter) {
	to.WarnCountFrom(1, "words of over 4,096 bytes were skipped: %d", int64(s.tooLong))
	s.tooLong = 0
	s.census.report(to)
}

// Spans yields where each word of text is written, before folding.
func (r *Rule) Spans(text []byte, yield func(start, end int) bool) {
	switch r.kind {
	case standardRule:
		if r.dictionary {
			dictionarySpans(text, yield)
		} else {
			r.standardSpans(text, yield)
		}
	case unicodeRule:
		unicodeSpans(text, yield)
	case verbatimRule:
		verbatimSpans(text, yield)
	case spaceRule:
		spaceSpans(text, yield)
	case patternRule:
		r.pattern.spans(text, yield)
	}
}

// unicodeSpans yields the segments between Unicode's word boundaries that hold
// a letter or a number.
func unicodeSpans(text []byte, yield func(start, end int) bool) {
	isWordLike := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	for segments := uax29.FromBytes(text); segments.Next(); {
		if bytes.ContainsFunc(segments.Value(), isWordLike) && !yield(segments.Start(), segments.End()) {
			return
		}
	}
}

func spaceSpans(text []byte, yield func(start, end int) bool) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && !isASCIISpace(rune(text[end])) {
			end++
		}
		if start < end && !yield(start, end) {
			return
		}
		start = end
	}
}
