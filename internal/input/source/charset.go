package source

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

	"github.com/rankfold/rankfold/internal/fault"
)

// charset is how a file's bytes stand for text.
type charset struct {
	name      string
	encoding  encoding.Encoding // nil for UTF-8 and for raw bytes
	unit      int               // bytes in a code unit; 0 if decoding cannot start midway
	bigEndian bool
	guessed   bool
}

var (
	rawBytes    = charset{name: "raw bytes", unit: 1}
	utf8Charset = charset{name: "UTF-8", unit: 1}
)

// wideCharset returns UTF-16 or UTF-32.
func wideCharset(unit int, bigEndian bool) charset {
	wide := charset{unit: unit, bigEndian: bigEndian}
	switch {
	case unit == 2 && bigEndian:
		wide.name, wide.encoding = "UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case unit == 2:
		wide.name, wide.encoding = "UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bigEndian:
		wide.name, wide.encoding = "UTF-32BE", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	default:
		wide.name, wide.encoding = "UTF-32LE", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	}
	return wide
}

// charsetNamed knows the names of the WHATWG and IANA lists, and Python's
// spellings of the usual ones.
func charsetNamed(name string) (charset, error) {
	if name == "" {
		return utf8Charset, nil
	}
	squeezed := strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' }), ""))
	switch squeezed {
	case "utf8", "utf8sig":
		return utf8Charset, nil
	case "utf16", "utf16le", "utf16be":
		return wideCharset(2, squeezed == "utf16be"), nil
	case "utf32", "utf32le", "utf32be":
		return wideCharset(4, squeezed == "utf32be"), nil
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
			return charset{name: name, encoding: found, unit: 1}, nil
		} else if found != nil {
			return charset{name: name, encoding: found}, nil
		}
	}
	return charset{}, fault.Usagef("unknown --encoding %q; use a name such as utf-16le, windows-1251, iso-8859-2 or shift_jis", name)
}

// charsetOf returns the charset of the file that starts with head and the size
// of its byte order mark, or why it is Unreadable.
func (o *Options) charsetOf(head []byte) (found charset, mark int, err error) {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		if o.Raw {
			return rawBytes, 3, nil
		}
		return utf8Charset, 3, nil
	case o.Raw:
		return rawBytes, 0, nil
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return wideCharset(4, head[0] == 0), 4, nil
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		return wideCharset(2, head[0] == 0xfe), 2, nil
	}
	if err := foreignFormat(head); err != nil {
		return charset{}, 0, err
	}
	if found, err = charsetNamed(o.Encoding); err != nil {
		return charset{}, 0, err
	}
	if found.unit > 1 && strings.HasSuffix(strings.ToLower(o.Encoding), "e") {
		return found, 0, nil
	}
	if o.Encoding == "" {
		if declared, ok := declaredCharset(head); ok {
			return declared, 0, nil
		}
	}
	controls := countControls(head)
	if controls == 0 {
		return found, 0, nil
	}
	if wide, ok := guessWide(head, controls); ok {
		return wide, 0, nil
	}
	if found.unit <= 1 && looksBinary(head) {
		return charset{}, 0, binaryData
	}
	return found, 0, nil
}

// align returns the first offset from at on where decoding can start and give
// the same text as decoding from the start of the file.
func (c *charset) align(file io.ReaderAt, at, size int64) (int64, error) {
	at = divideUp(at, int64(c.unit)) * int64(c.unit)
	if at >= size {
		return size, nil
	}
	var storage [utf8.UTFMax - 1]byte
	next := storage[:min(int64(len(storage)), size-at)]
	if _, err := file.ReadAt(next, at); err != nil {
		return 0, err
	}
	switch {
	case c.name == utf8Charset.name:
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
func (c *charset) unitAt(data []byte) (unit rune) {
	for i := range c.unit {
		if !c.bigEndian {
			i = c.unit - 1 - i
		}
		unit = unit<<8 | rune(data[i])
	}
	return unit
}

func isLowSurrogate(unit rune) bool { return 0xdc00 <= unit && unit <= 0xdfff }
