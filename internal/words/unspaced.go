package words

import (
	"fmt"
	"math"
	"unicode"
	"unicode/utf8"
)

// script tells apart the scripts that put no spaces between words.
type script uint8

const (
	spaced script = iota
	han
	kana
	thai
	lao
	khmer
	myanmar
)

var scripts = [...]struct{ name, code string }{
	spaced: {"other scripts", ""}, han: {"Chinese", "zh"}, kana: {"Japanese", "ja"},
	thai: {"Thai", "th"}, lao: {"Lao", "lo"}, khmer: {"Khmer", "km"}, myanmar: {"Burmese", "my"},
}

func scriptOf(r rune) script {
	switch {
	case r < 0xE00:
		return spaced
	case r < 0xE80:
		return thai
	case r < 0xF00:
		return lao
	case r >= 0x1000 && r < 0x10A0:
		return myanmar
	case r >= 0x1780 && r < 0x1800:
		return khmer
	case r < 0x2E80:
		return spaced
	case r >= 0x4E00 && r < 0xA000:
		return han
	case unicode.In(r, unicode.Hiragana, unicode.Katakana):
		return kana
	case unicode.Is(unicode.Han, r):
		return han
	}
	return spaced
}

const (
	// muchUncutText is how many bytes of Thai and its like earn a warning, whatever their share.
	muchUncutText = 1000
	// A census reads all of a thread's first text, and then one byte in a prime number of them.
	readWhole    = 32 << 10
	sampleStride = 1021
)

// census adds up the bytes of words by script. From thai on it is exact, as
// whole runs of those scripts pass for words. The others are sampled.
type census struct {
	bytes [len(scripts)]uint64
	read  int
	skip  int // bytes until the next sample
}

func (c *census) sample(text []byte) {
	whole := min(len(text), readWhole-c.read)
	for whole < len(text) && whole > 0 && !utf8.RuneStart(text[whole]) {
		whole++
	}
	c.read = min(c.read+whole, readWhole)
	for _, r := range string(text[:whole]) {
		c.add(r, uint64(utf8.RuneLen(r)))
	}
	at := whole + c.skip
	for ; at < len(text); at += sampleStride {
		start := at
		for start > max(at-utf8.UTFMax, 0) && !utf8.RuneStart(text[start]) {
			start--
		}
		r, _ := utf8.DecodeRune(text[start:])
		c.add(r, sampleStride)
	}
	c.skip = at - len(text)
}

func (c *census) add(r rune, size uint64) {
	if s := scriptOf(r); s < thai && (classOf(r) == letter || classOf(r) == alone || classOf(r) == mark) {
		c.bytes[s] += size
	}
}

func (s script) topic() string { return "%d bytes of " + scripts[s].name }

// report hands the sums over as warnings that are never logged themselves.
func (c *census) report(to Reporter) {
	for s, size := range c.bytes {
		to.WarnCountFrom(math.MaxInt64, script(s).topic(), int64(size))
	}
	clear(c.bytes[:])
}

// UnspacedWarning returns the one warning that a job's text earns, or "", given
// the totals of what its scanners reported.
func UnspacedWarning(total func(format string) int64) string {
	var sizes [len(scripts)]int64
	most, uncut := thai, int64(0)
	for s := range script(len(scripts)) {
		sizes[s] = total(s.topic())
		if s >= thai {
			uncut += sizes[s]
		}
		if s >= thai && sizes[s] > sizes[most] {
			most = s
		}
	}
	const cure = "since finding the real words takes a dictionary; use --language "
	switch ideographic := sizes[han] + sizes[kana]; {
	case ideographic > uncut && ideographic+uncut > sizes[spaced]:
		most = han
		if sizes[kana] > ideographic/10 {
			most = kana
		}
		return fmt.Sprintf("the text is mostly %s, and was cut into single characters, %s", scripts[most].name, cure+scripts[most].code)
	case uncut >= muchUncutText, ideographic+uncut > sizes[spaced]:
		return fmt.Sprintf("at least %d bytes of %s were not cut into words, %s", sizes[most], scripts[most].name, cure+scripts[most].code)
	}
	return ""
}
