// Package tokens counts and numbers words at the speed of vector code. It looks
// only at bytes, and leaves the word rule to the few tokens that are distinct.
//
// A token is a run of ASCII letters, ASCII digits and bytes from 0x80 up, with
// any apostrophe, full stop or comma that stands between two such bytes. A new
// one starts at the bytes E4 to E9 and at E3 81, which lead most Han and Hiragana
// characters. An ASCII capital is lowered unless a byte from 0x80 up follows,
// which may be a mark. No word of the standard rule crosses a token's edge, so
// the words of a text are those of its tokens: none, one or several each.
//
// Under --words space a token is a run of anything but ASCII white space, as written.
// Under --words verbatim such a run is also cut where ASCII punctuation meets an
// ASCII letter, digit or underscore that it cannot join, and before those ideographs.
// Hebrew has those tokens too, for its gershayim, and Turkish keeps its capitals.
package tokens

import (
	"bytes"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/words"
)

const (
	// pieceSize is how much text is cut at a time: its keys fit the first cache.
	pieceSize = 4096
	blockSize = 64
	// lookAhead is how many keys ahead a probe prefetches.
	lookAhead = 64
	// longToken is the whole key of a token above keySize. It is no UTF-8, so it
	// has no words.
	longToken = 0xFF
)

// cutter turns text into batches of keys. The assembly knows its fields.
type cutter struct {
	caseBit     byte // what is added to a capital
	atSpaces    bool
	verbatim    bool
	keepsCase   bool
	knowsNoWord bool
	piece       []byte

	keys      [pieceSize + lookAhead]slot
	starts    [pieceSize + blockSize]uint16 // of each key, in piece
	long      [pieceSize/keySize + 1]uint16
	keyCount  int
	longCount int

	vector vectorState
}

func newCutter(rule *words.Rule) *cutter {
	c := &cutter{caseBit: 'a' - 'A', verbatim: rule.Tokens() == words.VerbatimTokens}
	c.atSpaces = rule.Tokens() == words.SpacedTokens || rule.UsesDictionary() // whose words a Counter spaces out
	if !rule.LowersASCII() || c.atSpaces || c.verbatim {
		c.caseBit = 0
	}
	c.keepsCase, c.knowsNoWord = rule.KeepsCase(), rule.Stems() || rule.UsesDictionary()
	c.vector.init()
	return c
}

// wordSize returns the size of a key that is known to be one word as it stands,
// or else 0.
func (c *cutter) wordSize(key *slot) int {
	switch {
	case c.knowsNoWord:
		return 0
	case !c.keepsCase:
		return key.plainSize()
	case c.atSpaces:
		return len(key.token())
	}
	return key.alphanumericSize()
}

// canCut reports whether a cutter serves a rule on a text. A key cannot hold a
// zero byte, which only the standard rule drops.
func canCut(rule *words.Rule, text []byte) bool {
	return rule.Tokens() == words.StandardTokens || hasTokens(rule) && bytes.IndexByte(text, 0) < 0
}

// hasTokens reports whether a rule finds the same words in a text and in its tokens.
func hasTokens(rule *words.Rule) bool { return rule.Tokens() != words.NoTokens }

// cut makes a batch from the start of text, and returns the rest.
func (c *cutter) cut(text []byte) []byte {
	c.piece, c.keyCount, c.longCount = text, 0, 0
	var used int
	if useVectors {
		used = c.cutVector(text)
	} else {
		used = c.cutPortable(text)
	}
	return text[used:]
}

func (c *cutter) batch() []slot { return c.keys[:c.keyCount] }

// longKeys lists the keys of the batch that stand for a long token.
func (c *cutter) longKeys() []uint16 { return c.long[:c.longCount] }

// tokenAt returns the token for which key i of the batch stands.
func (c *cutter) tokenAt(i int) []byte {
	if c.keys[i].key[0] != longToken {
		return c.keys[i].token()
	}
	return c.piece[c.starts[i]:c.endOfToken(int(c.starts[i]))]
}

// cutPortable takes the tokens that start in the first pieceSize bytes.
func (c *cutter) cutPortable(text []byte) (used int) {
	for limit := min(len(text), pieceSize); used < limit; {
		if !c.startsToken(text[used]) {
			used++
			continue
		}
		end := c.tokenEnd(used)
		c.add(text[used:end], used)
		used = end
	}
	return used
}

func (c *cutter) add(token []byte, start int) {
	key := &c.keys[c.keyCount]
	*key = slot{}
	if len(token) > keySize {
		key.key[0] = longToken
		c.long[c.longCount] = uint16(c.keyCount)
		c.longCount++
	} else {
		for i, b := range token {
			if b-'A' < 26 && !highFollows(c.piece, start+i) {
				b += c.caseBit
			}
			key.key[i] = b
		}
	}
	key.value = hash(key)
	c.starts[c.keyCount] = uint16(start)
	c.keyCount++
}

func highFollows(text []byte, at int) bool { return at+1 < len(text) && text[at+1] >= utf8.RuneSelf }

func isSpace(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' }

func (c *cutter) startsToken(b byte) bool {
	if c.atSpaces || c.verbatim {
		return !isSpace(b)
	}
	return isTokenByte[b]
}

// tokenEnd returns the end of the token that starts at c.piece[start].
func (c *cutter) tokenEnd(start int) int {
	if c.verbatim {
		return start + verbatimTokenSize(c.piece[start:])
	}
	text := c.piece
	for at := start + 1; at < len(text); at++ {
		switch b := text[at]; {
		case c.atSpaces:
			if isSpace(b) {
				return at
			}
		case b >= 0xE3:
			if leadsIdeograph(text[at:]) {
				return at
			}
		case isTokenByte[b]:
		case b != '\'' && b != '.' && b != ',', at+1 == len(text), !isTokenByte[text[at+1]]:
			return at
		}
	}
	return len(text)
}

func leadsIdeograph(text []byte) bool {
	return text[0] >= 0xE4 && text[0] <= 0xE9 || text[0] == 0xE3 && len(text) > 1 && text[1] == 0x81
}

var isTokenByte = func() (table [256]bool) {
	for b := range table {
		table[b] = b >= utf8.RuneSelf || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
	}
	return table
}()
