package arrow

import (
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/columnar"
)

// array is one field in one batch, with the child that leads to a column.
type array struct {
	*field
	length   int64
	hasNulls bool
	buffers  []*buffer // the first says which values are null
	child    *array
	lastView *buffer
}

func (a *array) isNull(i int64) bool {
	expect(i >= 0 && i < a.length)
	return a.layout == nothing || a.hasNulls && !a.buffers[0].bit(i)
}

// span returns which bytes, or which of the child's values, make a value.
func (a *array) span(i int64) (start, end int64) {
	switch a.layout {
	case fixedLists:
		return i * a.width, (i + 1) * a.width
	case listViews:
		start = a.buffers[1].integer(i, a.width)
		end = start + a.buffers[2].integer(i, a.width)
	default:
		both := a.buffers[1].at(i*a.width, 2*a.width)
		start, end = signed(both[:a.width]), signed(both[a.width:])
	}
	expect(start >= 0 && end >= start)
	return start, end
}

// bytes returns a value as it is stored, and a bit as a byte.
func (a *array) bytes(i int64) []byte {
	switch a.layout {
	case bits:
		if a.buffers[1].bit(i) {
			return trueBit
		}
		return nil
	case offsets:
		start, end := a.span(i)
		return a.buffers[2].at(start, checkedSize(end-start))
	case views:
		return a.view(a.buffers[1].at(i*a.width, a.width))
	}
	return a.buffers[1].at(i*a.width, a.width)
}

var trueBit = []byte{1}

func (a *array) view(view []byte) []byte {
	const inline = 12
	size := signed(view[:4])
	if size <= inline {
		return view[4:][:size]
	}
	data := a.buffers[2:][signed(view[8:12])]
	if a.lastView != nil && a.lastView != data {
		a.lastView.rest()
	}
	a.lastView = data
	return data.at(signed(view[12:]), checkedSize(size))
}

func checkedSize(size int64) int64 {
	if size > chunk.LongestRecord {
		panic(refusal("a cell has over " + memory.Size(chunk.LongestRecord).String() + "; break it up"))
	}
	return size
}

// column is a leaf of the schema, and its columnar.Speller.
type column struct {
	path    []*field
	value   valueType
	lists   int
	asLines bool

	entries []*array // of the dictionary on its path
	ends    []int64  // how many entries there are, up to the end of each array

	top     *array
	next    int64
	cells   columnar.Cells
	numbers numbers
}

func (c *column) open(b *batch) columnar.Column {
	c.top, c.next = b.open(c.path), 0
	if len(c.path) == 1 && c.value.float != nil && !c.asLines {
		c.numbers.column = c
		return &c.numbers
	}
	c.cells.Speller = c
	c.cells.Drop()
	return &c.cells
}

func (c *column) Skip(rows int64) error {
	c.next += rows
	return nil
}

// resolve goes down through structs and dictionaries, to a list or a value. It returns nil for a null.
func (c *column) resolve(a *array, i int64) (*array, int64) {
	for !a.isNull(i) {
		switch a.layout {
		case structs:
			a = a.child
		case indexes:
			a, i = c.entry(int64(unsigned(a.bytes(i))))
		default:
			return a, i
		}
	}
	return nil, 0
}

func (c *column) entry(index int64) (*array, int64) {
	if c.entries == nil {
		panic(refusal("a dictionary is missing, or comes after its rows; then it must be a file of its own, " +
			"not piped, compressed again or in an archive"))
	}
	at, _ := slices.BinarySearch(c.ends, index+1)
	return c.entries[at], index - c.ends[at] + c.entries[at].length
}

func (c *column) AppendCell(dst []byte) (_ []byte, isNull bool, _ error) {
	a, i := c.resolve(c.top, c.next)
	c.next++
	switch {
	case a == nil:
		return dst, true, nil
	case c.lists > 0 && c.asLines:
		return c.appendLines(dst, a, i), false, nil
	case c.lists > 0:
		return c.appendList(dst, a, i), false, nil
	}
	return c.appendValue(dst, a, i), false, nil
}

func (c *column) appendValue(dst []byte, a *array, i int64) []byte {
	if c.asLines && c.value.isString {
		return append(dst, a.bytes(i)...)
	}
	return c.value.format(dst, a.bytes(i))
}

func (c *column) appendList(dst []byte, list *array, i int64) []byte {
	start, end := list.span(i)
	dst = append(dst, '[')
	for element := start; element < end; element++ {
		if element > start {
			dst = append(dst, ',')
		}
		if a, i := c.resolve(list.child, element); a == nil {
			dst = append(dst, "null"...)
		} else {
			dst = columnar.QuoteElement(c.appendValue(dst, a, i), len(dst), c.value.isString)
		}
		checkedSize(int64(len(dst)))
	}
	return append(dst, ']')
}

func (c *column) appendLines(dst []byte, a *array, i int64) []byte {
	if a.child == nil {
		return append(c.appendValue(dst, a, i), '\n')
	}
	start, end := a.span(i)
	for element := range checkedSize(end - start) {
		if child, i := c.resolve(a.child, start+element); child != nil {
			dst = c.appendLines(dst, child, i)
		}
		checkedSize(int64(len(dst)))
	}
	return dst
}
