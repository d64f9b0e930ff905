// Package ngram counts the runs of consecutive words within each context. A [Counter]
// gathers word numbers into a batch, sorts its places by the words that start there,
// and so meets every n-gram once and in order. A [Sketch] bounds the counts from
// above, and the [Filter] made of it keeps all but the frequent ones out of a batch.
package ngram

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
)

const longest = 100

// Lengths is a range of numbers of words. It can be a command-line flag, and its
// zero value stands for single words.
type Lengths struct{ shortestExtra, longestExtra int }

// Between returns the lengths from shortest to longest.
func Between(shortest, longest int) Lengths { return Lengths{shortest - 1, longest - 1} }

// Shortest returns the lowest length.
func (l Lengths) Shortest() int { return l.shortestExtra + 1 }

// Longest returns the highest length.
func (l Lengths) Longest() int { return l.longestExtra + 1 }

func (l Lengths) String() string {
	if l.Shortest() == l.Longest() {
		return strconv.Itoa(l.Longest())
	}
	return fmt.Sprintf("%d-%d", l.Shortest(), l.Longest())
}

// Set reads a length such as 3, or a range such as 1-3.
func (l *Lengths) Set(text string) error {
	if n, err := strconv.ParseInt(text, 0, 0); err == nil {
		*l = Between(int(n), int(n))
		return nil
	}
	first, last, _ := strings.Cut(text, "-")
	from, errFrom := strconv.Atoi(first)
	to, errTo := strconv.Atoi(last)
	if errFrom != nil || errTo != nil {
		return errors.New("give a number of words such as 3, or a range such as 1-3")
	}
	*l = Between(from, to)
	return nil
}

// Type names the flag's value in help.
func (Lengths) Type() string { return "N" }

// Check refuses lengths that make no sense.
func (l Lengths) Check() error {
	if l.Shortest() > l.Longest() {
		return fault.Usagef("--ngram %v has the longer length first; write %d-%d", l, l.Longest(), l.Shortest())
	}
	if l.Shortest() < 1 || l.Longest() > longest {
		return fault.Usagef("--ngram must be from 1 to %d, not %v", longest, l)
	}
	return nil
}

// borrower follows a context past the end of its split, until every n-gram that
// starts in the split is whole.
type borrower struct{ wanted int }

// note is given the split's own numbers, which must not be none.
func (b *borrower) note(own []uint32, length int) {
	b.wanted = length - 1
	if own[len(own)-1] == breakMark {
		b.wanted = 0
	}
}

func (b *borrower) wantsMore() bool { return b.wanted > 0 }
