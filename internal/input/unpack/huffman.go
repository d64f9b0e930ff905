package unpack

import "math/bits"

const (
	longestCode = 15
	mostSymbols = 288
	tableBits   = 11
)

// entry is a decoded symbol of deflate:
//
//	bits 0-7    how many bits it takes, with the extra ones after its code
//	bits 8-11   how many its code takes
//	bits 14-15  flags
//	bits 16-31  a literal, or the base of a length or distance
type entry uint32

const (
	isUnusual entry = 1 << 14 // alone: a long code or none
	isLiteral entry = 1 << 15

	endOfBlock = isUnusual | 1<<16
)

func (e entry) size() uint { return uint(e & 63) }

// value adds the extra bits to the base, given the input from the code on.
func (e entry) value(input uint64) uint {
	return uint(e>>16) + uint(input&(1<<e.size()-1)>>(e>>8&15))
}

// huffman decodes short codes by a table, and the rare longer ones bit by bit.
type huffman struct {
	table  [1 << tableBits]entry
	counts [longestCode + 1]uint16
	sorted [mostSymbols]entry // in the order of their codes
}

// build makes the canonical code with these lengths. It reports whether they make
// sense: they must use up all codes, unless there is at most one of one bit.
func (h *huffman) build(lengths []uint8, meaning func(symbol int) entry) bool {
	clear(h.counts[:])
	for _, length := range lengths {
		h.counts[length]++
	}
	var starts [longestCode + 2]uint16
	unused := 1
	for length := 1; length <= longestCode; length++ {
		starts[length+1] = starts[length] + h.counts[length]
		unused = 2*unused - int(h.counts[length])
	}
	if used := starts[longestCode+1]; unused != 0 && (used > 1 || used != h.counts[1]) {
		return false
	}
	for symbol, length := range lengths {
		if length > 0 {
			h.sorted[starts[length]] = meaning(symbol) + entry(length)<<8 + entry(length)
			starts[length]++
		}
	}
	h.table[0] = isUnusual
	code, sorted := uint16(0), h.sorted[:]
	for length := 1; length <= tableBits; length++ {
		half := 1 << (length - 1)
		copy(h.table[half:2*half], h.table[:half])
		for _, e := range sorted[:h.counts[length]] {
			h.table[bits.Reverse16(code)>>(16-length)] = e
			code++
		}
		code, sorted = 2*code, sorted[h.counts[length]:]
	}
	return true
}

func (h *huffman) quick(input uint64) entry { return h.table[input&(1<<tableBits-1)] }

// slow decodes any code.
func (h *huffman) slow(input uint64) entry {
	offset, index := 0, 0 // from the first code of a length, and of that in sorted
	for _, count := range h.counts[1:] {
		offset, input = 2*offset+int(input&1), input>>1
		if offset < int(count) {
			return h.sorted[index+offset]
		}
		offset, index = offset-int(count), index+int(count)
	}
	return isUnusual
}

func literalOrLength(symbol int) entry {
	switch step := entry(symbol - 257); {
	case symbol < 256:
		return isLiteral | entry(symbol)<<16
	case symbol == 256:
		return endOfBlock
	case step < 8:
		return (3 + step) << 16
	case step < 28:
		extra := step/4 - 1
		return (3+(4+step%4)<<extra)<<16 | extra
	case step == 28:
		return 258 << 16
	}
	return isUnusual
}

func distance(symbol int) entry {
	switch step := entry(symbol); {
	case step < 4:
		return (1 + step) << 16
	case step < 30:
		extra := step/2 - 1
		return (1+(2+step%2)<<extra)<<16 | extra
	}
	return isUnusual
}

func codeLength(symbol int) entry { return isLiteral | entry(symbol)<<16 }
