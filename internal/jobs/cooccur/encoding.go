package cooccur

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// A stripe is some cells of one row, as one or more lists that are yet to be
// added up. A list has its cells by column:
//
//	| cells (4) | step width (1) | sum width (1) | step | sum | step | sum | …
//
// A step is the distance from the column before, or from 0. Numbers are
// little-endian. Unlike varints, fixed widths are read without a branch.
const listHeader = 6

// A stripeCell is one cell of a known row.
type stripeCell struct {
	column uint32
	sum    amount
}

// appendCellList appends cells, which are sorted and at least one.
func appendCellList(stripe []byte, cells []stripeCell) []byte {
	var previous, steps uint32
	var sums amount
	for _, c := range cells {
		steps, previous = steps|(c.column-previous), c.column
		sums = amount{High: sums.High | c.sum.High, Low: sums.Low | c.sum.Low}
	}
	stepWidth, sumWidth := byteLength(uint64(steps|1)), byteLength(sums.Low)
	if sums.High != 0 {
		sumWidth = 8 + byteLength(sums.High)
	}
	stripe = append(binary.LittleEndian.AppendUint32(stripe, uint32(len(cells))), byte(stepWidth), byte(sumWidth))
	at, size := len(stripe), len(cells)*(stepWidth+sumWidth)
	const overrun = 16
	stripe, previous = slices.Grow(stripe, size+overrun)[:at+size+overrun], 0
	for _, c := range cells {
		binary.LittleEndian.PutUint32(stripe[at:], c.column-previous)
		binary.LittleEndian.PutUint64(stripe[at+stepWidth:], c.sum.Low)
		if sumWidth > 8 {
			binary.LittleEndian.PutUint64(stripe[at+stepWidth+8:], c.sum.High)
		}
		at, previous = at+stepWidth+sumWidth, c.column
	}
	return stripe[:at]
}

func byteLength(n uint64) int { return (bits.Len64(n) + 7) / 8 }

// cutCellList returns the first list of a stripe, and the others.
func cutCellList(stripe []byte) (list, rest []byte) {
	size := listHeader + int(binary.LittleEndian.Uint32(stripe))*int(stripe[4]+stripe[5])
	return stripe[:size], stripe[size:]
}

// readCellList appends the cells of a list. It loads each number by its end, so
// that what it reads too much lies within the list.
func readCellList(cells []stripeCell, list []byte) []stripeCell {
	stepWidth, sumWidth := int(list[4]), int(list[5])
	lowWidth := min(sumWidth, 8)
	first, count := len(cells), int(binary.LittleEndian.Uint32(list))
	cells = slices.Grow(cells, count)[:first+count]
	column, stepEnd := uint32(0), listHeader+stepWidth
	for i := first; i < len(cells); i++ {
		column += binary.LittleEndian.Uint32(list[stepEnd-4:]) >> ((32 - 8*stepWidth) & 31)
		sum := amount{Low: binary.LittleEndian.Uint64(list[stepEnd+lowWidth-8:]) >> ((64 - 8*lowWidth) & 63)}
		if sumWidth > 8 {
			sum.High = binary.LittleEndian.Uint64(list[stepEnd+sumWidth-8:]) >> ((128 - 8*sumWidth) & 63)
		}
		cells[i] = stripeCell{column, sum}
		stepEnd += stepWidth + sumWidth
	}
	return cells
}

// A stripeReader adds up the lists of stripes, as a merge sort would.
type stripeReader struct {
	cells, merged []stripeCell
	starts        []int // of the lists in cells, each under half as long as the one before
}

// read returns the cells of a stripe in order. They last until the next call.
func (r *stripeReader) read(stripe []byte) []stripeCell {
	r.cells, r.starts = r.cells[:0], r.starts[:0]
	for len(stripe) > 0 {
		var list []byte
		list, stripe = cutCellList(stripe)
		last := len(r.cells)
		r.cells = readCellList(r.cells, list)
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
		sum := amount{High: x.sum.High & fromA, Low: x.sum.Low & fromA}.Plus(amount{High: y.sum.High & fromB, Low: y.sum.Low & fromB})
		merged[n] = stripeCell{min(x.column, y.column), sum}
		i, j = i-int(fromA), j-int(fromB)
	}
	return append(append(merged[:n], a[i:]...), b[j:]...)
}

func totalOf(cells []stripeCell) (total amount) {
	for _, c := range cells {
		total = total.Plus(c.sum)
	}
	return total
}

// addStripes is the combiner of stripes. Adding up the lists at every call would
// read the growing total once for each run, so it only appends them until the
// later ones outweigh the first.
func addStripes(key, total, value []byte) []byte {
	if isRowKey(key) {
		return addAmounts(key, total, value)
	}
	total = append(total, value...)
	if first, later := cutCellList(total); len(later) <= 3*len(first)+64 {
		return total
	}
	reader := stripeReaders.Get().(*stripeReader)
	defer stripeReaders.Put(reader)
	return appendCellList(total[:0], reader.read(total))
}

var stripeReaders = sync.Pool{New: func() any { return new(stripeReader) }}
