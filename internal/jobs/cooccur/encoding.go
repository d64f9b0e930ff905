package cooccur

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A stripe is some cells of one row, as one or more pieces with a zero byte
// between them. A piece lists its cells by column, each as two varints that are
// never zero: the step from the column before (the first from -1), and the amount.
const pieceEnd = 0

// A piece appends cells in order of column.
type piece struct {
	data []byte
	next uint32 // the last column plus one
}

func (p *piece) add(column uint32, sum amount) {
	p.data = appendAmount(binary.AppendUvarint(p.data, uint64(column+1-p.next)), sum)
	p.next = column + 1
}

// A cursor stands at one cell of a piece.
type cursor struct {
	column uint32
	sum    amount
	rest   []byte
}

func (c *cursor) advance() bool {
	data := c.rest
	switch {
	case len(data) == 0:
		return false
	case data[0]|data[1] < 0x80:
		c.column, c.sum, c.rest = c.column+uint32(data[0]), amount{low: uint64(data[1])}, data[2:]
	default:
		step, width := binary.Uvarint(data)
		c.column += uint32(step)
		c.sum, c.rest = readAmount(data[width:])
	}
	return true
}

// eachCell calls visit for the cells of a stripe in order, with the pieces added up.
func eachCell(stripe []byte, visit func(column uint32, sum amount)) {
	var fewCursors [8]cursor
	var fewPlaces [8]uint64
	cursors, heap := fewCursors[:0], fewPlaces[:0]
	// The heap holds each cursor's column above its index.
	for data := range bytes.SplitSeq(stripe, []byte{pieceEnd}) {
		c := cursor{column: ^uint32(0), rest: data}
		c.advance()
		heap = append(heap, uint64(c.column)<<32|uint64(len(cursors)))
		cursors = append(cursors, c)
	}
	slices.Sort(heap)
	var sum amount
	for len(heap) > 0 {
		index := uint32(heap[0])
		c := &cursors[index]
		column := c.column
		sum = sum.plus(c.sum)
		if c.advance() {
			heap[0] = uint64(c.column)<<32 | uint64(index)
		} else {
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		siftDown(heap)
		if len(heap) == 0 || uint32(heap[0]>>32) != column {
			visit(column, sum)
			sum = amount{}
		}
	}
}

func siftDown(heap []uint64) {
	for parent, child := 0, 1; child < len(heap); parent, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		heap[parent], heap[child] = min(heap[parent], heap[child]), max(heap[parent], heap[child])
	}
}

// addStripes is the combiner of stripes. Adding up the pieces at every call would
// read the growing total once for each run, so it only lists them until the
// later ones outweigh the first.
func addStripes(key, total, value []byte) []byte {
	if isRowKey(key) {
		return addAmounts(key, total, value)
	}
	total = append(append(total, pieceEnd), value...)
	if len(total) <= 4*bytes.IndexByte(total, pieceEnd)+64 {
		return total
	}
	sum := piece{data: total}
	eachCell(total, sum.add)
	return append(sum.data[:0], sum.data[len(total):]...)
}
