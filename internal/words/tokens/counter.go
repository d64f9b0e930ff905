package tokens

import (
	"bytes"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words"
)

// pausedPieces is for how long a Counter treats all tokens alike, after a piece with many large ones.
const pausedPieces = 8

const mostSpacedOut = 8 * pieceSize

// Sink takes a Counter's counts. A word may come many times, and is valid only
// during the call.
type Sink interface {
	// Add takes words in any order.
	Add(word []byte, count uint64)
	// AddToRun takes words that rise strictly until EndRun.
	AddToRun(word []byte, count uint64)
	EndRun()
}

// Counter counts the words of texts, for one thread.
type Counter struct {
	rule    *words.Rule
	scanner *words.Scanner
	sink    Sink
	cutter  *cutter
	small   *bucketTable
	tally   *Tally // of the other tokens
	pause   int    // pieces to go until small tokens are counted apart again
	spaced  []byte
	// singles counts the words of one byte, of which a row of dashes has many.
	singles [utf8.RuneSelf]uint64
}

// NewCounter returns a Counter that hands its counts to sink, when it is drained
// or outgrows the budget.
func NewCounter(rule *words.Rule, budget *memory.Budget, sink Sink) *Counter {
	c := &Counter{rule: rule, scanner: rule.NewScanner(), sink: sink, cutter: newCutter(rule)}
	c.small, c.tally = newBucketTable(budget), NewTally(budget, c.emitToken)
	return c
}

// Add counts the words of UTF-8 text that starts and ends at a cut.
func (c *Counter) Add(text []byte) {
	c.scanner.Survey(text)
	switch {
	case canCut(c.rule, text):
		c.addTokens(text)
	case c.rule.UsesDictionary():
		c.addSpacedOut(text)
	default:
		c.addSpans(text, 1)
	}
}

// addSpacedOut writes spaces between the words, so that vector code can count them.
func (c *Counter) addSpacedOut(text []byte) {
	const short = 32 // a copy of a fixed size needs no call, and no guess at the length
	c.rule.Spans(text, func(start, end int) bool {
		if at := len(c.spaced); end-start < short && start+short <= len(text) && at+short <= cap(c.spaced) {
			word := [short]byte(text[start:])
			*(*[short]byte)(c.spaced[at : at+short]) = word
			c.spaced = append(c.spaced[:at+end-start], ' ')
		} else {
			c.spaced = append(append(c.spaced, text[start:end]...), ' ')
		}
		if len(c.spaced) > mostSpacedOut {
			c.addTokens(c.spaced)
			c.spaced = c.spaced[:0]
		}
		return true
	})
	c.addTokens(c.spaced)
	c.spaced = c.spaced[:0]
}

func (c *Counter) addTokens(text []byte) {
	for len(text) > 0 {
		if useVectors && c.pause == 0 {
			text = c.countSmall(text)
		} else {
			text = c.cutter.cut(text)
			c.pause = max(c.pause-1, 0)
		}
		if !c.tally.short.makeRoom(c.cutter.keyCount) {
			c.drainShort()
		}
		c.tally.short.count(c.cutter.batch())
		for _, i := range c.cutter.longKeys() {
			c.addToken(c.cutter.tokenAt(int(i)), 1)
		}
	}
}

// countSmall is cutter.cut, but counts the small tokens and leaves them out of the batch.
func (c *Counter) countSmall(text []byte) (rest []byte) {
	count, used := c.cutter.mark(text)
	if count == 0 {
		return text[used:]
	}
	if !c.small.makeRoom(count) {
		c.drainSmall()
	}
	c.small.count(c.cutter, count)
	// In Russian, say, telling the sizes apart costs more than it saves.
	if c.cutter.keyCount > count/4 {
		c.pause = pausedPieces
	}
	return text[used:]
}

// addToken counts a token n times. Under a rule that has tokens any text between
// two cuts will do; under the others it is one word, as written.
func (c *Counter) addToken(token []byte, n uint64) {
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
	c.drainSmall()
	c.tally.addWaiting()
	c.drainShort()
	c.tally.long.drain(c.emitToken)
	for b, n := range c.singles {
		if n > 0 {
			c.sink.Add([]byte{byte(b)}, n)
		}
	}
	clear(c.singles[:])
}

func (c *Counter) addWord(word []byte, n uint64) {
	if len(word) == 1 && word[0] < utf8.RuneSelf {
		c.singles[word[0]] += n
	} else {
		c.sink.Add(word, n)
	}
}

func (c *Counter) drainSmall() {
	c.small.drain(c.isOwnWord, c.sink.AddToRun)
	c.sink.EndRun()
}

// isOwnWord reports whether a token is one of its own words, and emits the others.
func (c *Counter) isOwnWord(s *slot) (isWord bool) {
	if size := c.cutter.wordSize(s); size > 0 {
		return !c.rule.Stops(s.key[:size])
	}
	token := s.token()
	c.eachWord(token, s.value, func(word []byte) {
		if !isWord && bytes.Equal(word, token) {
			isWord = true
		} else {
			c.addWord(word, s.value)
		}
	})
	return isWord
}

func (c *Counter) drainShort() {
	c.tally.short.drain(func(s *slot) {
		if s.key[0] == longToken { // Add counted the tokens that it stands for
			return
		}
		if size := c.cutter.wordSize(s); size == 0 {
			c.emitToken(s.token(), s.value)
		} else if !c.rule.Stops(s.key[:size]) {
			c.sink.Add(s.key[:size], s.value)
		}
	})
}

func (c *Counter) emitToken(token []byte, n uint64) {
	c.eachWord(token, n, func(word []byte) { c.addWord(word, n) })
}

func (c *Counter) eachWord(token []byte, n uint64, visit func(word []byte)) {
	if hasTokens(c.rule) {
		c.scanner.Tally(token, n, visit)
	} else if word := c.scanner.Accept(token, n); len(word) > 0 {
		visit(word)
	}
}

// Report hands over the warnings about what has been drained.
func (c *Counter) Report(to words.Reporter) { c.scanner.Report(to) }

// Close frees the tables, with any counts that were not drained.
func (c *Counter) Close() {
	c.small.free()
	c.tally.Close()
}
