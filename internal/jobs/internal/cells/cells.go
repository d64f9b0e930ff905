// Package cells packs the cells of a table row into the keys and values of the
// table jobs, and writes them out again.
//
// In a key each byte is raised by one and each cell ends in a zero, so keys sort
// cell by cell with no escapes: cells are UTF-8, which has no byte 0xFF. In a
// value each cell has its length in front, and a null is the one byte 0xFF.
package cells

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/mapreduce"
)

// AppendKey appends the trimmed cells of some columns as a key.
func AppendKey(key []byte, row mapreduce.Row, columns []int) []byte {
	for _, column := range columns {
		key = AppendKeyCell(key, row.Trimmed(column))
	}
	return key
}

// AppendKeyCell appends one cell to a key.
func AppendKeyCell(key, cell []byte) []byte { return append(appendPlus(key, cell, ones), 0) }

const (
	ones      = 0x0101010101010101
	minusOnes = 1<<64 - ones
)

// appendPlus appends text with one added to or taken from each byte, none of
// which may carry. Overlapping words save a loop over the last few bytes.
func appendPlus(dst, text []byte, step uint64) []byte {
	start, n := len(dst), len(text)
	dst = slices.Grow(dst, n+1)[:start+n]
	to := dst[start:]
	switch {
	case n >= 8:
		for i := 0; i < n-8; i += 8 {
			binary.LittleEndian.PutUint64(to[i:], binary.LittleEndian.Uint64(text[i:])+step)
		}
		binary.LittleEndian.PutUint64(to[n-8:], binary.LittleEndian.Uint64(text[n-8:])+step)
	case n >= 4:
		binary.LittleEndian.PutUint32(to, binary.LittleEndian.Uint32(text)+uint32(step))
		binary.LittleEndian.PutUint32(to[n-4:], binary.LittleEndian.Uint32(text[n-4:])+uint32(step))
	default:
		for i, c := range text {
			to[i] = c + byte(step)
		}
	}
	return dst
}

// KeyLength returns the length of the first count cells of a key.
func KeyLength(key []byte, count int) (length int) {
	for range count {
		length += bytes.IndexByte(key[length:], 0) + 1
	}
	return length
}

// HasEmpty reports whether any cell of a key is empty.
func HasEmpty(key []byte, count int) bool {
	return key[0] == 0 || count > 1 && bytes.Contains(key, []byte{0, 0})
}

// Key writes the cells of keys as text again.
type Key struct {
	cells [][]byte
	text  []byte
	typed []bool // by cell: it is of a format that has nulls
}

// NewKey returns a Key whose cells come from these columns, in one table or several.
func NewKey(tables ...[]mapreduce.Column) *Key {
	k := &Key{cells: make([][]byte, len(tables[0])), typed: make([]bool, len(tables[0]))}
	for _, columns := range tables {
		for i, column := range columns {
			k.typed[i] = k.typed[i] || column.Named("") != mapreduce.Text("")
		}
	}
	return k
}

// Decode reads the cells at the start of a key.
func (k *Key) Decode(key []byte) {
	k.text = slices.Grow(k.text[:0], len(key)+1)
	for i := range k.cells {
		start, end := len(k.text), bytes.IndexByte(key, 0)
		k.text, key = appendPlus(k.text, key[:end], minusOnes), key[end+1:]
		k.cells[i] = k.text[start:]
	}
}

// Take makes the key that of a row.
func (k *Key) Take(row mapreduce.Row, columns []int) {
	for i, column := range columns {
		k.cells[i] = row.Trimmed(column)
	}
}

// Cell returns the text of a cell.
func (k *Key) Cell(i int) []byte { return k.cells[i] }

// Write adds the cells to the current row.
func (k *Key) Write(out *mapreduce.Rows) {
	for i := range k.cells {
		k.WriteCell(out, i)
	}
}

// WriteCell adds one cell. A null and an empty text are one key, which is
// written as null if the input may have had one.
func (k *Key) WriteCell(out *mapreduce.Rows, i int) {
	if len(k.cells[i]) == 0 && k.typed[i] {
		out.Null()
	} else {
		out.Bytes(k.cells[i])
	}
}

// Append appends one cell to a value.
func Append(value, cell []byte) []byte {
	return append(binary.AppendUvarint(value, uint64(len(cell))), cell...)
}

const null = 0xFF

// AppendNull appends a cell that has no value.
func AppendNull(value []byte) []byte { return append(value, 1, null) }

// AppendRow appends the cells of some columns to a value, unchanged.
func AppendRow(value []byte, row mapreduce.Row, columns []int) []byte {
	for _, column := range columns {
		if row.IsNull(column) {
			value = AppendNull(value)
		} else {
			value = Append(value, row.Cell(column))
		}
	}
	return value
}

// Cut returns the first cell of a value, and the rest.
func Cut(value []byte) (cell, rest []byte) {
	size, start := uint64(value[0]), 1
	if size >= 0x80 {
		size, start = binary.Uvarint(value)
	}
	return value[start : start+int(size)], value[start+int(size):]
}

// Write adds the cells of a value to the current row.
func Write(out *mapreduce.Rows, value []byte) {
	for len(value) > 0 {
		value = WriteFirst(out, value)
	}
}

// WriteFirst adds the first cell of a value to the current row, and returns the rest.
func WriteFirst(out *mapreduce.Rows, value []byte) []byte {
	cell, rest := Cut(value)
	if len(cell) == 1 && cell[0] == null {
		out.Null()
	} else {
		out.Bytes(cell)
	}
	return rest
}

// Others returns the columns below count that are not among these.
func Others(count int, these []int) (others []int) {
	for column := range count {
		if !slices.Contains(these, column) {
			others = append(others, column)
		}
	}
	return others
}

// Columns returns result columns for some of a table's.
func Columns(input *mapreduce.TableInput, columns []int) (result []mapreduce.Column) {
	for _, column := range columns {
		result = append(result, input.Column(column))
	}
	return result
}

// Missing lists the texts that stand for no value, in any letter case.
type Missing []string

// Has reports whether a trimmed cell is empty or one of the texts.
func (m Missing) Has(cell []byte) bool {
	for _, text := range m {
		if len(text) == len(cell) && bytes.EqualFold(cell, []byte(text)) {
			return true
		}
	}
	return len(cell) == 0
}
