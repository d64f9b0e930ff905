package unpack

import "unsafe"

// decodeUsual decodes elements from at up to limit. It stops before a long literal,
// a far or wrong copy, and when the output is nearly full.
func (s *Snappy) decodeUsual(at, to, limit uint) (nextAt, nextTo uint) {
	return snappyElements(unsafe.Pointer(&s.data), at, to, limit, elements())
}

//go:noescape
func snappyElements(data unsafe.Pointer, at, to, limit uint, table *[256]element) (nextAt, nextTo uint)
