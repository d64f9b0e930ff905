package cooccur

import (
	"encoding/binary"
	"math/bits"
)

// An amount is a sum of weights: a 128-bit integer, so that it is exact and does
// not depend on the order of adding.
type amount struct{ high, low uint64 }

func (a amount) plus(b amount) amount {
	low, carry := bits.Add64(a.low, b.low, 0)
	return amount{a.high + b.high + carry, low}
}

func (a amount) minus(b amount) amount {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	return amount{a.high - b.high - borrow, low}
}

func (a amount) isZero() bool { return a.high|a.low == 0 }

func (a amount) float() float64 { return float64(a.high)*0x1p64 + float64(a.low) }

// appendAmount appends a varint.
func appendAmount(buffer []byte, a amount) []byte {
	for a.high != 0 {
		buffer = append(buffer, byte(a.low)|0x80)
		a = amount{a.high >> 7, a.high<<57 | a.low>>7}
	}
	return binary.AppendUvarint(buffer, a.low)
}

// readAmount returns the amount at the start of data, and what follows it.
func readAmount(data []byte) (a amount, rest []byte) {
	for i, b := range data {
		part, shift := uint64(b&0x7f), uint(7*i)
		a.low |= part << shift
		if shift == 63 {
			a.high = part >> 1
		} else if shift > 63 {
			a.high |= part << (shift - 64)
		}
		if b < 0x80 {
			return a, data[i+1:]
		}
	}
	panic("cooccur: an amount is cut short")
}

// addAmounts is the combiner of records whose value is one amount.
func addAmounts(_, total, value []byte) []byte {
	a, _ := readAmount(total)
	b, _ := readAmount(value)
	return appendAmount(total[:0], a.plus(b))
}
