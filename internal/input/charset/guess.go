package charset

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// countControls counts the control characters that text does not use.
func countControls(data []byte) (count int) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; len(data) >= 8; data = data[8:] {
		word := binary.LittleEndian.Uint64(data)
		low := word &^ tops
		isSpace := (low + (0x80-'\t')*ones) &^ (low + (0x80-'\r'-1)*ones)
		if ((low+(0x80-' ')*ones)|word|isSpace)&tops != tops {
			count += countEachControl(data[:8])
		}
	}
	return count + countEachControl(data)
}

func countEachControl(data []byte) (count int) {
	for _, b := range data {
		if isOddControl(rune(b)) {
			count++
		}
	}
	return count
}

func isOddControl(r rune) bool {
	const usual = 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0x1a | 1<<0x1b
	return r < ' ' && uint32(usual)>>uint(r)&1 == 0
}

// looksBinary allows text a few control characters and a padding of zeros. A
// tenth of random bytes are control characters.
func looksBinary(head []byte) bool {
	if trimmed := bytes.TrimRight(head, "\x00"); len(trimmed) > 0 {
		head = trimmed
	}
	controls := countControls(head)
	if HasHole(head) && controls == bytes.Count(head, []byte{0}) && isUTF8(head) {
		return false
	}
	if isUTF8(head) {
		return controls >= 3 && controls > len(head)/3
	}
	return controls >= 3 && controls > len(head)/25
}

// HasHole reports whether whole lines are followed by zeros, as a crash leaves them in a log.
func HasHole(head []byte) bool { return bytes.Contains(head, []byte("\n\x00\x00\x00\x00")) }

func isUTF8(head []byte) bool { return utf8.Valid(head[:wholeRunes(head)]) }

// guessWide recognises UTF-16 and UTF-32 without a byte order mark, in a head
// that has control characters when it is read as bytes.
func guessWide(head []byte, controls int) (Charset, bool) {
	var best Charset
	bestShare := -1.0
	candidates := []Charset{wideCharset(4, false), wideCharset(4, true), wideCharset(2, false), wideCharset(2, true)}
	for _, candidate := range candidates {
		if share, ok := alphabeticShare(head, candidate); ok && share > bestShare {
			best, bestShare = candidate, share
		}
	}
	best.Guessed = true
	// Any pair of letters is an ideograph in UTF-16, so those need more evidence.
	isIdeographic := controls >= len(head)/100 && !isUTF8(head)
	return best, bestShare >= 0.7 || bestShare >= 0 && (best.unit == 4 || isIdeographic)
}

// alphabeticShare reports whether head is all but wholly printable in a wide
// charset, and what share of it lies below the blocks of symbols and ideographs.
func alphabeticShare(head []byte, wide Charset) (float64, bool) {
	if len(head)%wide.unit != 0 && len(head) < 16*wide.unit {
		return 0, false
	}
	var units, alphabetic, odd int
	for ; len(head) >= wide.unit; head = head[wide.unit:] {
		units++
		switch unit := wide.unitAt(head); {
		case wide.unit == 2 && utf16.IsSurrogate(unit):
			if len(head) >= 4 && !isLowSurrogate(unit) && isLowSurrogate(wide.unitAt(head[2:])) {
				head = head[2:]
			} else {
				odd++
			}
		case unit < 0 || isOddControl(unit) || unit >= ' ' && !unicode.IsGraphic(unit) && !unicode.Is(unicode.Cf, unit):
			odd++
		case unit < 0x2100:
			alphabetic++
		}
	}
	return float64(alphabetic) / float64(max(units, 1)), units > 0 && odd <= units/200
}
