package arrow

import (
	"bytes"
	"io"
	"maps"
	"math"
	"slices"
)

// batch is a message of rows, or of entries for a dictionary.
type batch struct {
	from             *messages
	start, body, end int64
	header           table
	version          int64
	rows             int64
	isCompressed     bool
	isLZ4            bool

	isDictionary, isDelta bool
	id                    int64

	places  map[*field]place
	buffers []*buffer // that arrays have opened
}

// place is where a field's arrays are in a batch.
type place struct {
	length, nulls int64
	buffers       []byte // an offset and a size for each
}

const pairSize = 16

func newBatch(from *messages, message table, start, body int64) *batch {
	b := &batch{from: from, start: start, body: body, end: from.ahead, header: message.child(2)}
	b.version = message.number(0, 2, 0)
	if message.number(1, 1, 0) == dictionaryMessage {
		b.isDictionary, b.id, b.isDelta = true, b.header.number(0, 8, 0), b.header.number(2, 1, 0) != 0
		b.header = b.header.child(1)
	}
	b.rows = b.header.number(0, 8, 0)
	expect(b.rows >= 0 && b.rows <= math.MaxUint32)
	b.isCompressed, b.isLZ4 = b.header.child(3).isThere(), b.header.child(3).number(0, 1, 0) == 0
	return b
}

// locate deals out the batch's nodes and buffers, which follow the fields depth first.
func (b *batch) locate(fields []*field) {
	b.places = map[*field]place{}
	nodes, buffers, variadic := b.header.structs(1, pairSize), b.header.structs(2, pairSize), b.header.structs(4, 8)
	var deal func(fields []*field)
	deal = func(fields []*field) {
		for _, f := range fields {
			count := f.buffers
			const version5 = 4
			if f.layout == views {
				count, variadic = count+signed(variadic[:8]), variadic[8:]
			} else if f.isUnion && b.version < version5 {
				count++
			}
			expect(len(nodes) > 0 && count >= 0 && count <= int64(len(buffers)/pairSize))
			b.places[f] = place{signed(nodes[:8]), signed(nodes[8:16]), buffers[:count*pairSize]}
			nodes, buffers = nodes[pairSize:], buffers[count*pairSize:]
			if f.layout != indexes {
				deal(f.children)
			}
		}
	}
	deal(fields)
	expect(len(nodes) == 0)
}

// open returns the arrays along a path of fields, up to any dictionary.
func (b *batch) open(path []*field) *array {
	f, at := path[0], b.places[path[0]]
	a := &array{field: f, length: at.length, hasNulls: at.nulls != 0}
	for pair := range slices.Chunk(at.buffers, pairSize) {
		offset, size := signed(pair[:8]), signed(pair[8:])
		if len(a.buffers) == 0 && !a.hasNulls {
			size = 0
		}
		expect(size == 0 || offset >= 0 && size > 0 && size <= b.end-b.body-offset)
		opened := &buffer{stored: b.from.stored, offset: b.body + offset, size: size}
		opened.isCompressed, opened.isLZ4, opened.mayGoBack = b.isCompressed, b.isLZ4, f.mayGoBack
		a.buffers, b.buffers = append(a.buffers, opened), append(b.buffers, opened)
	}
	if len(path) > 1 && f.layout != indexes {
		a.child = b.open(path[1:])
	}
	return a
}

// prepare follows the last open. Of a stream it holds the buffers, but for the last,
// which is most often the text.
func (b *batch) prepare() {
	if b.from.stored != nil {
		return
	}
	byOffset := map[int64][]*buffer{}
	for _, opened := range b.buffers {
		if opened.size > 0 {
			byOffset[opened.offset] = append(byOffset[opened.offset], opened)
		}
	}
	for i, offset := range slices.Sorted(maps.Keys(byOffset)) {
		same := byOffset[offset]
		if i == len(byOffset)-1 && len(same) == 1 && !same[0].mayGoBack {
			same[0].stream = io.LimitReader(b.from.from(offset), same[0].size)
			return
		}
		held := bytes.NewReader(readAll(b.from.from(offset), same[0].size, nil))
		for _, opened := range same {
			opened.stored, opened.offset = held, 0
		}
	}
}

func (b *batch) close() {
	for _, opened := range b.buffers {
		opened.close()
	}
	b.buffers = nil
}
