// Package phrase finds given runs of words, which may hold wildcards. [Parse] reads one
// by a word rule, a [Set] holds any number of them, and a [Scanner] looks for them all
// at once among the word numbers of a corpus.
package phrase

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/words"
)

// wildcard stands for * in a folded word. It is a noncharacter, which no folding changes.
const wildcard = "\uFFFF"

var (
	readStars  = strings.NewReplacer(`\*`, "*", "*", wildcard)
	writeStars = strings.NewReplacer("*", `\*`, wildcard, "*")
)

// ErrNoWords is the error of a phrase in which the rule finds nothing to look for.
var ErrNoWords = errors.New("has no words by the word rule")

// Phrase is a run of folded words.
type Phrase struct {
	terms []string
	// Lossy says that the rule dropped what may have been meant: a stop word, or a sign as in C++.
	Lossy bool
}

// Parse cuts and folds text as the rule does a corpus. A * that touches a letter or digit
// is any rest of that word, which may be none, and any other is one word. \* is an asterisk.
func Parse(rule *words.Rule, text string) (Phrase, error) {
	text = readStars.Replace(strings.ToValidUTF8(text, string(utf8.RuneError)))
	var p Phrase
	scanner, done := rule.NewScanner(), 0
	for _, s := range spans(rule, text) {
		p.Lossy = p.Lossy || strings.ContainsFunc(text[done:s.start], isSign)
		done = s.end
		if written := text[s.start:s.end]; strings.Contains(written, wildcard) {
			p.terms = append(p.terms, rule.Fold(written))
		} else if word := scanner.Accept([]byte(written), 1); len(word) > 0 {
			p.terms = append(p.terms, string(word))
		} else {
			p.Lossy = true
		}
	}
	p.Lossy = p.Lossy || strings.ContainsFunc(text[done:], isSign)
	if len(p.terms) == 0 {
		return p, ErrNoWords
	}
	return p, nil
}

// Folded returns the phrase of an n-gram: words that are already folded, joined by spaces.
func Folded(gram string) Phrase { return Phrase{terms: strings.Split(gram, " ")} }

// AnyWords returns the phrase that every run of n words matches.
func AnyWords(n int) Phrase { return Phrase{terms: slices.Repeat([]string{wildcard}, n)} }

// Len returns the number of words.
func (p Phrase) Len() int { return len(p.terms) }

// HasGlob reports whether a word has both a wildcard and letters.
func (p Phrase) HasGlob() bool {
	return slices.ContainsFunc(p.terms, func(term string) bool {
		return strings.Contains(term, wildcard) && strings.Trim(term, wildcard) != ""
	})
}

// String returns the folded words, joined by spaces.
func (p Phrase) String() string { return writeStars.Replace(strings.Join(p.terms, " ")) }

func isSign(r rune) bool { return unicode.IsSymbol(r) || strings.ContainsRune("#%&*@", r) }

type span struct{ start, end int }

// spans cuts text as if each wildcard were letters, so that don'* is one word and anti-* two.
func spans(rule *words.Rule, text string) (found []span) {
	standIn := strings.ReplaceAll(text, wildcard, strings.Repeat("a", len(wildcard)))
	rule.Spans([]byte(standIn), func(start, end int) bool {
		found = append(found, span{start, end})
		return true
	})
	if standIn == text {
		return found
	}
	// A rule may take no such letters, or keep them apart from a script or from digits.
	for at := range text {
		if strings.HasPrefix(text[at:], wildcard) {
			found = append(found, span{at, at + len(wildcard)})
		}
	}
	if rule.UsesDictionary() {
		found = append(found, wildRuns(text)...)
	}
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := found[:1]
	for _, s := range found[1:] {
		last := &joined[len(joined)-1]
		if s.start < last.end || s.start == last.end && isInsideWildWord(text, s.start) {
			last.end = max(last.end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

var wildRun = lazy.Regexp(`[\pL\pM\pN]*` + wildcard + `[\pL\pM\pN` + wildcard + `]*`)

// wildRuns returns the runs of letters that hold a wildcard. A dictionary would cut a part of a word to pieces.
func wildRuns(text string) (runs []span) {
	for _, at := range wildRun().FindAllStringIndex(text, -1) {
		runs = append(runs, span{at[0], at[1]})
	}
	return runs
}

func isInsideWildWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	isWild := func(r rune) bool { return string(r) == wildcard }
	isInWord := func(r rune) bool { return isWild(r) || unicode.In(r, unicode.L, unicode.M, unicode.N) }
	return isWild(before) && isInWord(after) || isInWord(before) && isWild(after)
}
