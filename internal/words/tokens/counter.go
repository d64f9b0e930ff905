package tokens

import (
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words"
)

// Counter counts the words of texts, for one thread.
type Counter struct {
	rule    *words.Rule
	scanner *words.Scanner
	emit    func(word []byte, count uint64)
	cutter  *cutter
	tally   *Tally
}

// NewCounter returns a Counter that hands its counts to emit, when it is
// drained or outgrows the budget. A word may come many times, in any order, and
// is valid only during the call.
func NewCounter(rule *words.Rule, budget *memory.Budget, emit func(word []byte, count uint64)) *Counter {
	c := &Counter{rule: rule, scanner: rule.NewScanner(), emit: emit, cutter: newCutter(rule)}
	c.tally = NewTally(budget, c.emitToken)
	return c
}

// Add counts the words of UTF-8 text that starts and ends at a cut.
func (c *Counter) Add(text []byte) {
	if !canCut(c.rule, text) {
		c.addSpans(text, 1)
		return
	}
	for len(text) > 0 {
		text = c.cutter.cut(text)
		if !c.tally.short.makeRoom(c.cutter.keyCount) {
			c.drainShort()
		}
		c.tally.short.count(c.cutter.batch())
		for _, i := range c.cutter.longKeys() {
			c.AddToken(c.cutter.tokenAt(int(i)), 1)
		}
	}
}

// AddToken counts a token n times. Under a rule that has tokens any text between
// two cuts will do; under the others it is one word, as written.
func (c *Counter) AddToken(token []byte, n uint64) {
	switch {
	case len(token) > longestKept && hasTokens(c.rule):
		c.addSpans(token, n)
	case len(token) > 0:
		c.tally.Add(token, n)
	}
}

func (c *Counter) addSpans(text []byte, n uint64) {
	c.rule.Spans(text, func(start, end int) bool {
		c.tally.Add(text[start:end], n)
		return true
	})
}

// Drain hands over all the counts.
func (c *Counter) Drain() {
	c.tally.addWaiting()
	c.drainShort()
	c.tally.long.drain(c.emitToken)
}

func (c *Counter) drainShort() {
	c.tally.short.drain(func(s *slot) {
		if s.key[0] == longToken { // Add counted the tokens that it stands for
			return
		}
		if size := c.cutter.wordSize(s); size == 0 {
			c.emitToken(s.token(), s.value)
		} else if !c.rule.Stops(s.key[:size]) {
			c.emit(s.key[:size], s.value)
		}
	})
}

func (c *Counter) emitToken(token []byte, n uint64) {
	if hasTokens(c.rule) {
		c.scanner.Tally(token, n, func(word []byte) { c.emit(word, n) })
	} else if word := c.scanner.Accept(token, n); len(word) > 0 {
		c.emit(word, n)
	}
}

// Report hands over the warnings about what has been drained.
func (c *Counter) Report(to words.Reporter) { c.scanner.Report(to) }

// Close frees the tables, with any counts that were not drained.
func (c *Counter) Close() { c.tally.Close() }
