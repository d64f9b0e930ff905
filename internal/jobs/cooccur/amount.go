package cooccur

import (
	"encoding/binary"
	"math/bits"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/value/wide"
)

// An amount is a sum of weights: a 128-bit integer, so that it is exact and does
// not depend on the order of adding.
type amount = wide.Uint

// appendAmount appends a varint.
func appendAmount(buffer []byte, a amount) []byte {
	for a.High != 0 {
		buffer = append(buffer, byte(a.Low)|0x80)
		a = amount{High: a.High >> 7, Low: a.High<<57 | a.Low>>7}
	}
	return binary.AppendUvarint(buffer, a.Low)
}

// readAmount returns the amount at the start of data, and what follows it.
func readAmount(data []byte) (a amount, rest []byte) {
	for i, b := range data {
		part, shift := uint64(b&0x7f), uint(7*i)
		a.Low |= part << shift
		if shift == 63 {
			a.High = part >> 1
		} else if shift > 63 {
			a.High |= part << (shift - 64)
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
	return appendAmount(total[:0], a.Plus(b))
}

// amounts has one for each id. The high halves are seldom touched, so they lie apart and leave the cache to the low.
type amounts struct{ low, high []uint64 }

func (s *amounts) grow(budget *memory.Budget, ids int) {
	s.low, s.high = grown(budget, s.low, ids), grown(budget, s.high, ids)
}

func (s *amounts) add(id uint32, a amount) {
	var carry uint64
	if s.low[id], carry = bits.Add64(s.low[id], a.Low, 0); a.High|carry != 0 {
		s.high[id] += a.High + carry
	}
}

func (s *amounts) of(id int) amount { return amount{High: s.high[id], Low: s.low[id]} }

func (s *amounts) clear() {
	clear(s.low)
	clear(s.high)
}

func (s *amounts) free(budget *memory.Budget) {
	memory.Free(budget, s.low)
	memory.Free(budget, s.high)
	*s = amounts{}
}
