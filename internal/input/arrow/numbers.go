package arrow

import (
	"math"
	"slices"

	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/input/record"
)

// numbers is the columnar.Column of integers or doubles that are in no list or struct.
type numbers struct {
	*column
	stored []byte // the batch
	nulls  []bool

	data   []byte
	spans  []record.Span
	floats []float64
}

func (n *numbers) Ready(most int) (int, error) { return most, nil }

func (n *numbers) Take(rows int) {
	n.nulls = n.nulls[:0]
	for i := range int64(rows) {
		n.nulls = append(n.nulls, n.top.isNull(n.next+i))
	}
	n.stored = n.top.buffers[1].at(n.next*n.top.width, int64(rows)*n.top.width)
	n.next += int64(rows)
}

func (n *numbers) at(row int) []byte { return n.stored[row*int(n.top.width):][:n.top.width] }

func (n *numbers) Text() ([]byte, []record.Span, []bool) {
	n.data, n.spans = n.data[:0], n.spans[:0]
	for row, isNull := range n.nulls {
		start := len(n.data)
		if !isNull {
			n.data = n.value.format(n.data, n.at(row))
		}
		n.spans = append(n.spans, record.Span{Start: uint32(start), End: uint32(len(n.data))})
	}
	n.data = slices.Grow(n.data, columnar.Slack)
	return n.data, n.spans, n.nulls
}

func (n *numbers) Floats() []float64 {
	n.floats = n.floats[:0]
	for row, isNull := range n.nulls {
		value, isExact := n.value.float(n.at(row))
		if isNull {
			value = math.NaN()
		} else if !isExact {
			return nil
		}
		n.floats = append(n.floats, value)
	}
	return n.floats
}
