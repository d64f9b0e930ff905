package columnar

import "math/bits"

// shares is how many parts a shared group of rows has. More would only have more
// threads unpack the same page.
const shares = 64

// Piece is a range of a file's stored bytes.
type Piece struct {
	Start, End int64
	// IsMuch says whether so many stored bytes are more than one thread should read.
	IsMuch func(size int64) bool
}

// Rows returns which of a group's rows belong to the piece. That is all of them if
// the group starts there, unless it is so large that the pieces over it share it.
func (p Piece) Rows(offset, size, rows int64) (first, end int64) {
	before := func(at int64) int64 {
		switch {
		case at <= offset:
			return 0
		case at-offset >= size || !p.IsMuch(size):
			return rows
		}
		return scale(rows, scale(shares, at-offset, size)+1, shares)
	}
	return before(p.Start), before(p.End)
}

// scale returns n·part/whole, for a part of at most the whole.
func scale(n, part, whole int64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return int64(quotient)
}
