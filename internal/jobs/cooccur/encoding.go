package cooccur

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// A stripe is some cells of one row, as one or more pieces that are yet to be
// added up. A piece lists its cells by column:
//
//	| cells (4) | step width (1) | sum width (1) | step | sum | step | sum | …
//
// A step is the distance from the column before, or from 0. Numbers are
// little-endian. Unlike varints, fixed widths are read without a branch.
const pieceHeader = 6

// A stripeCell is one cell of a known row.
type stripeCell struct {
	column uint32
	sum    amount
}

// appendPiece appends cells, which are sorted and at least one.
func appendPiece(stripe []byte, cells []stripeCell) []byte {
	var previous, steps uint32
	var sums amount
	for _, c := range cells {
		steps, previous = steps|(c.column-previous), c.column
		sums = amount{sums.high | c.sum.high, sums.low | c.sum.low}
	}
	stepWidth, sumWidth := byteLength(uint64(steps|1)), byteLength(sums.low)
	if sums.high != 0 {
		sumWidth = 8 + byteLength(sums.high)
	}
	stripe = append(binary.LittleEndian.AppendUint32(stripe, uint32(len(cells))), byte(stepWidth), byte(sumWidth))
	at, size := len(stripe), len(cells)*(stepWidth+sumWidth)
	const overrun = 16
	stripe, previous = slices.Grow(stripe, size+overrun)[:at+size+overrun], 0
	for _, c := range cells {
		binary.LittleEndian.PutUint32(stripe[at:], c.column-previous)
		binary.LittleEndian.PutUint64(stripe[at+stepWidth:], c.sum.low)
		if sumWidth > 8 {
			binary.LittleEndian.PutUint64(stripe[at+stepWidth+8:], c.sum.high)
		}
		at, previous = at+stepWidth+sumWidth, c.column
	}
	return stripe[:at]
}

func byteLength(n uint64) int { return (bits.Len64(n) + 7) / 8 }

// cutPiece returns the first piece of a stripe, and the others.
func cutPiece(stripe []byte) (piece, rest []byte) {
	size := pieceHeader + int(binary.LittleEndian.Uint32(stripe))*int(stripe[4]+stripe[5])
	return stripe[:size], stripe[size:]
}

// readPiece appends the cells of a piece. It loads each number by its end, so
// that what it reads too much lies within the piece.
func readPiece(cells []stripeCell, piece []byte) []stripeCell {
	stepWidth, sumWidth := int(piece[4]), int(piece[5])
	lowWidth := min(sumWidth, 8)
	first, count := len(cells), int(binary.LittleEndian.Uint32(piece))
	cells = slices.Grow(cells, count)[:first+count]
	column, stepEnd := uint32(0), pieceHeader+stepWidth
	for i := first; i < len(cells); i++ {
		column += binary.LittleEndian.Uint32(piece[stepEnd-4:]) >> ((32 - 8*stepWidth) & 31)
		sum := amount{low: binary.LittleEndian.Uint64(piece[stepEnd+lowWidth-8:]) >> ((64 - 8*lowWidth) & 63)}
		if sumWidth > 8 {
			sum.high = binary.LittleEndian.Uint64(piece[stepEnd+sumWidth-8:]) >> ((128 - 8*sumWidth) & 63)
		}
		cells[i] = stripeCell{column, sum}
		stepEnd += stepWidth + sumWidth
	}
	return cells
}

// A stripeReader adds up the pieces of stripes, as a merge sort would.
type stripeReader struct {
	cells, merged []stripeCell
	starts        []int // of the lists in cells, each under half as long as the one before
}

// read returns the cells of a stripe in order. They last until the next call.
func (r *stripeReader) read(stripe []byte) []stripeCell {
	r.cells, r.starts = r.cells[:0], r.starts[:0]
	for len(stripe) > 0 {
		var piece []byte
		piece, stripe = cutPiece(stripe)
		last := len(r.cells)
		r.cells = readPiece(r.cells, piece)
		for len(r.starts) > 0 {
			before := r.starts[len(r.starts)-1]
			if len(stripe) > 0 && last-before > 2*(len(r.cells)-last) {
				break
			}
			r.merged = mergeCells(r.merged, r.cells[before:last], r.cells[last:])
			r.cells = append(r.cells[:before], r.merged...)
			last, r.starts = before, r.starts[:len(r.starts)-1]
		}
		r.starts = append(r.starts, last)
	}
	return r.cells
}

// mergeCells overwrites merged with the sum of two sorted lists. Which list is
// next cannot be predicted, so it uses masks in place of branches.
func mergeCells(merged, a, b []stripeCell) []stripeCell {
	merged = slices.Grow(merged[:0], len(a)+len(b))[:len(a)+len(b)]
	i, j, n := 0, 0, 0
	for ; i < len(a) && j < len(b); n++ {
		x, y := &a[i], &b[j]
		fromA, fromB := uint64((int64(x.column)-int64(y.column)-1)>>63), uint64((int64(y.column)-int64(x.column)-1)>>63)
		sum := amount{x.sum.high & fromA, x.sum.low & fromA}.plus(amount{y.sum.high & fromB, y.sum.low & fromB})
		merged[n] = stripeCell{min(x.column, y.column), sum}
		i, j = i-int(fromA), j-int(fromB)
	}
	return append(append(merged[:n], a[i:]...), b[j:]...)
}

func totalOf(cells []stripeCell) (total amount) {
	for _, c := range cells {
		total = total.plus(c.sum)
	}
	return total
}

// addStripes is the combiner of stripes. Adding up the pieces at every call would
// read the growing total once for each run, so it only lists them until the
// later ones outweigh the first.
func addStripes(key, total, value []byte) []byte {
	if isRowKey(key) {
		return addAmounts(key, total, value)
	}
	total = append(total, value...)
	if first, later := cutPiece(total); len(later) <= 3*len(first)+64 {
		return total
	}
	reader := stripeReaders.Get().(*stripeReader)
	defer stripeReaders.Put(reader)
	return appendPiece(total[:0], reader.read(total))
}

var stripeReaders = sync.Pool{New: func() any { return new(stripeReader) }}
