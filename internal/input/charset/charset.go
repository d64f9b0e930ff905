// Package charset finds a file's encoding from its first bytes, tells text from
// binary data, and decodes text to valid UTF-8.
package charset

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// Charset is how a file's bytes stand for text.
type Charset struct {
	Name    string
	Mark    int  // the size of the byte order mark that the file starts with
	Guessed bool // it is UTF-16 or UTF-32, going only by the look of the bytes

	encoding   encoding.Encoding // nil for UTF-8 and for raw bytes
	unit       int               // bytes in a code unit; 0 if decoding cannot start midway
	bigEndian  bool
	lacksOrder bool // it was named as UTF-16 or UTF-32, without LE or BE
}

// The charsets that need no decoder.
var (
	Raw  = Charset{Name: "raw bytes", unit: 1}
	UTF8 = Charset{Name: "UTF-8", unit: 1}
)

// IsUTF8 reports whether bytes that do not fit are read as Windows-1252, not as U+FFFD.
func (c *Charset) IsUTF8() bool { return c.Name == UTF8.Name }

// CanStartMidway reports whether Align may be called.
func (c *Charset) CanStartMidway() bool { return c.unit > 0 }

// LineFeed returns the bytes of that character.
func (c *Charset) LineFeed() []byte {
	feed := make([]byte, max(c.unit, 1))
	if c.bigEndian {
		feed[len(feed)-1] = '\n'
	} else {
		feed[0] = '\n'
	}
	return feed
}

// wideCharset returns UTF-16 or UTF-32.
func wideCharset(unit int, bigEndian bool) Charset {
	wide := Charset{unit: unit, bigEndian: bigEndian}
	switch {
	case unit == 2 && bigEndian:
		wide.Name, wide.encoding = "UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case unit == 2:
		wide.Name, wide.encoding = "UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bigEndian:
		wide.Name, wide.encoding = "UTF-32BE", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	default:
		wide.Name, wide.encoding = "UTF-32LE", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	}
	return wide
}

// Named returns a charset by its name. It knows the names of the WHATWG and IANA lists, and Python's
// spellings of the usual ones.
func Named(name string) (Charset, error) {
	if name == "" {
		return UTF8, nil
	}
	squeezed := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name))
	switch squeezed {
	case "utf8", "utf8sig":
		return UTF8, nil
	case "utf16", "utf16le", "utf16be", "utf32", "utf32le", "utf32be":
		size, order := squeezed[:5], squeezed[5:]
		wide := wideCharset(2, order == "be")
		if size == "utf32" {
			wide = wideCharset(4, order == "be")
		}
		wide.lacksOrder = order == ""
		return wide, nil
	case "macroman":
		squeezed = "macintosh"
	case "shiftjis", "cp932":
		squeezed = "shift_jis"
	case "cp949":
		squeezed = "euc-kr"
	}
	for _, spelling := range []string{name, strings.ReplaceAll(name, "_", "-"), squeezed} {
		found, _ := htmlindex.Get(spelling)
		if found == nil || found == encoding.Replacement {
			found, _ = ianaindex.IANA.Encoding(spelling)
		}
		if _, isSingleByte := found.(*charmap.Charmap); isSingleByte {
			return Charset{Name: name, encoding: found, unit: 1}, nil
		} else if found != nil {
			return Charset{Name: name, encoding: found}, nil
		}
	}
	return Charset{}, fault.Usagef("unknown --encoding %q; "+
		"use a name such as utf-16le, windows-1251, iso-8859-2 or shift_jis", name)
}

// LongestMark is the size of the longest byte order mark.
const LongestMark = 4

// Marked returns the charset that a byte order mark at the start of head stands for.
func Marked(head []byte) (set Charset, isMarked bool) {
	switch has := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }; {
	case has("\xef\xbb\xbf"):
		set = UTF8
		set.Mark = 3
	case has("\xff\xfe\x00\x00"), has("\x00\x00\xfe\xff"):
		set = wideCharset(4, head[0] == 0)
		set.Mark = 4
	case has("\xff\xfe"), has("\xfe\xff"):
		set = wideCharset(2, head[0] == 0xfe)
		set.Mark = 2
	}
	return set, set.Mark > 0
}

// Detect returns the charset of the file that starts with head, or that it is
// not text. The name is what the user gave for --encoding, if anything.
func Detect(head []byte, name string) (_ Charset, isText bool) {
	if marked, ok := Marked(head); ok {
		return marked, true
	}
	named, _ := Named(name) // a wrong one was refused before the listing
	if named.unit > 1 && !named.lacksOrder {
		return named, true
	}
	if name == "" {
		if declared, ok := declaredCharset(head); ok {
			return declared, true
		}
	}
	controls := countControls(head)
	if controls == 0 {
		return named, true
	}
	if wide, ok := guessWide(head, controls); ok {
		return wide, true
	}
	return named, named.unit > 1 || !looksBinary(head)
}

// Align returns the first offset from at on where decoding can start and give
// the same text as decoding from the start of the file.
func (c *Charset) Align(file io.ReaderAt, at, size int64) (int64, error) {
	at += -at & int64(c.unit-1) // up to a whole unit
	if at >= size {
		return size, nil
	}
	var storage [utf8.UTFMax - 1]byte
	next := storage[:min(int64(len(storage)), size-at)]
	if _, err := file.ReadAt(next, at); err != nil {
		return 0, err
	}
	switch {
	case c.IsUTF8():
		for ; len(next) > 0 && !utf8.RuneStart(next[0]); next = next[1:] {
			at++
		}
	case c.unit == 2 && len(next) >= 2:
		if isLowSurrogate(c.unitAt(next)) {
			at += 2
		}
	}
	return at, nil
}

// unitAt returns the code unit that data starts with.
func (c *Charset) unitAt(data []byte) (unit rune) {
	for i := range c.unit {
		if !c.bigEndian {
			i = c.unit - 1 - i
		}
		unit = unit<<8 | rune(data[i])
	}
	return unit
}

func isLowSurrogate(unit rune) bool { return 0xdc00 <= unit && unit <= 0xdfff }
