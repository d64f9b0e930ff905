package jsonline

import "golang.org/x/sys/cpu"

// unescapeFast decodes the start of a string's content. It stops at a quote, a
// control character, a surrogate or a wrong escape, or near the end of dst or src.
func unescapeFast(dst, src []byte) (written, read int) {
	const margin = 48 // a vector, and an escape that starts in its last byte
	size := min(len(dst), len(src)) - margin
	if size <= 0 || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2 {
		return 0, 0
	}
	return unescapeAVX2(&dst[0], &src[0], size)
}

//go:noescape
func unescapeAVX2(dst, src *byte, size int) (written, read int)
