package segment

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// This file has Unicode's sentence rules for a stop among ASCII characters, where they are
// several times faster than the library's.

// An outcome is how far firstEnd has come.
type outcome uint8

const (
	ended        outcome = iota // a sentence ends here
	unended                     // none ends before here, and the text is too short to say more
	needsLibrary                // none ends before here, and from here on the library must say
)

// The classes of a byte in those rules.
const (
	isLower = 1 << iota
	isUpper
	isDigit
	isStop
	isClosing
	isSpace
	isContinuing
	isBeyondASCII
)

var classOf = func() (classes [256]uint8) {
	for class, members := range map[uint8]string{
		isLower: "abcdefghijklmnopqrstuvwxyz", isUpper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", isDigit: "0123456789",
		isStop: ".!?", isClosing: `"'()[]{}`, isSpace: " \t\n\v\f\r", isContinuing: ",-:;",
	} {
		for _, member := range members {
			classes[member] = class
		}
	}
	for b := utf8.RuneSelf; b < len(classes); b++ {
		classes[b] = isBeyondASCII
	}
	return classes
}()

// firstEnd looks for the end of a text's first sentence. The text may go on unless isWhole.
func firstEnd(text []byte, isWhole bool) (at int, _ outcome) {
	for {
		if at = nextCandidate(text, at); at == len(text) {
			return at, unended
		} else if text[at] >= utf8.RuneSelf {
			return at, needsLibrary
		}
		isFullStop, end := text[at] == '.', at+1
		if isFullStop && end < len(text) {
			var before uint8
			if at > 0 {
				before = classOf[text[at-1]]
			}
			switch after := classOf[text[end]]; {
			case after == isDigit, after == isUpper && before&(isLower|isUpper) != 0: // as in 3.14 and U.S
				at = end
				continue
			case after == isUpper && before == isBeyondASCII:
				return at, needsLibrary
			}
		}
		for end < len(text) && classOf[text[end]] == isClosing {
			end++
		}
		for end < len(text) && classOf[text[end]] == isSpace {
			end++
		}
		if end < len(text) && classOf[text[end]]&(isContinuing|isStop) != 0 {
			at = end
			continue
		}
		decider := end
		for isFullStop && decider < len(text) && classOf[text[decider]]&(isLower|isUpper|isStop|isBeyondASCII) == 0 {
			decider++
		}
		switch {
		case decider == len(text) && !isWhole:
			return at, unended
		case decider == len(text):
			return end, ended
		case classOf[text[decider]] == isBeyondASCII:
			return at, needsLibrary
		case !isFullStop || classOf[text[decider]] != isLower:
			return end, ended
		}
		at = decider
	}
}

// No character that ends a sentence lies between U+00C0 and U+057F, which spares the library
// the letters of Latin, Greek and Cyrillic. These are the first bytes of those on either side.
const leadBeforeLetters, leadAfterLetters = 0xC2, 0xD6

// nextCandidate returns the next place whose character may end a sentence, or the text's length.
func nextCandidate(text []byte, at int) int {
	const each, low, high = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		eight := binary.LittleEndian.Uint64(text[at:])
		seven := eight & low // a sum then sets a byte's high bit, and carries no further
		noStop := (seven ^ '.'*each + low) & (seven ^ '!'*each + low) & (seven ^ '?'*each + low)
		leads := ^(seven ^ leadBeforeLetters*each&low + low) | (seven + (0x100-leadAfterLetters)*each)
		if found := (^(noStop | eight) | leads&eight) & high; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && classOf[text[at]] != isStop && text[at] != leadBeforeLetters && text[at] < leadAfterLetters {
		at++
	}
	return at
}
