// Package text cuts text into words by rankfold's standard rule, the one that
// "worker count" uses. It serves every script that puts spaces between words,
// and takes each Han or Hiragana character as a word.
//
// Words are folded: "Dog", "dog." and "_dog_" are all "dog", "Don’t" is "don't",
// "U.S." is "u.s", "1,000" is itself and "well-known" is two words. docs/words.md
// has the rule in full.
package text

import (
	"iter"
	"strings"
	"sync"

	"github.com/rankfold/rankfold/internal/words"
)

// slabSize is how many bytes of words share one allocation.
const slabSize = 1024

// cutter is what Words reuses from call to call.
type cutter struct {
	scanner *words.Scanner
	slab    strings.Builder
}

var cutters = sync.Pool{New: func() any { return &cutter{scanner: words.Standard().NewScanner()} }}

// Words yields the folded words of UTF-8 text, in order. Bytes that are not
// UTF-8 separate words, and a word of over 4,096 bytes is skipped.
//
// The strings may be kept. They are cut from shared blocks of 1 KB, so use
// [strings.Clone] to keep a few out of very many.
func Words(text []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		c := cutters.Get().(*cutter)
		for word := range c.scanner.Words(text) {
			if !yield(c.keep(word)) {
				break
			}
		}
		cutters.Put(c)
	}
}

func (c *cutter) keep(word []byte) string {
	if c.slab.Cap()-c.slab.Len() < len(word) {
		c.slab.Reset()
		c.slab.Grow(max(slabSize, len(word)))
	}
	start := c.slab.Len()
	c.slab.Write(word)
	return c.slab.String()[start:]
}

// Fold returns one word as Words would yield it: normalised and in lower case.
// Use it on words that are to be compared with those of a text.
func Fold(word string) string { return words.Standard().Fold(word) }
