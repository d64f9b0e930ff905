// Package text cuts text into words by rankfold's standard rule, the one that
// "worker count" uses. It serves every script that puts spaces between words,
// and takes each Han or Hiragana character as a word. [NewRule] has the other
// rules: languages, stop words and stems.
//
// Words are folded: "Dog", "dog." and "_dog_" are all "dog", "Don’t" is "don't",
// "U.S." is "u.s", "1,000" is itself and "well-known" is two words. The repository's
// docs/words.md has the rule in full. The Unicode version is that of the Go release
// that builds the program.
//
// All of it is safe for concurrent use.
package text

import (
	"iter"

	"github.com/rankfold/rankfold/internal/words"
)

var standard = newRule(words.Standard())

// Words yields the folded words of UTF-8 text, in order. Bytes that are not
// UTF-8 separate words, and a word of over 4,096 bytes is skipped.
//
// The text must not change during the iteration, but the strings may be kept.
// Neighbouring words share their memory, so use [strings.Clone] to keep a few out
// of very many.
func Words(text []byte) iter.Seq[string] { return standard.Words(text) }

// Fold returns one word as Words would yield it: normalised and in lower case.
// Use it on words that are to be compared with those of a text. It does not cut:
// "Well-Known" becomes "well-known", which Words never yields.
func Fold(word string) string { return words.Standard().Fold(word) }
