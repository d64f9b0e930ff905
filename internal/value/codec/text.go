package codec

import (
	"bytes"
	"unsafe"
)

// AppendText adds text to a key as a string field that others may follow.
func AppendText(key, text []byte) []byte {
	return appendEscaped(key, unsafe.String(unsafe.SliceData(text), len(text)))
}

// TextSize returns the length of the field from AppendText that key starts with.
func TextSize(key []byte) int { return bytes.IndexByte(key, endMark) + 1 }

// CutText returns the text that key starts with, and what follows its field.
func CutText(key []byte) (text, rest []byte) {
	size := TextSize(key)
	return unescape(key[:size-1], 0), key[size:]
}
