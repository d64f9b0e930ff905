// Package cells packs the cells of a table row into the keys and values of the
// table jobs, and writes them out again.
//
// In a key each byte is raised by one and each cell ends in a zero, so keys sort
// cell by cell with no escapes: cells are UTF-8, which has no byte 0xFF. In a
// value each cell has its length in front.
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

// Key holds the cells of a key as text again.
type Key struct {
	Cells [][]byte
	text  []byte
}

// Decode reads the first count cells of a key.
func (k *Key) Decode(key []byte, count int) {
	k.Cells, k.text = k.Cells[:0], slices.Grow(k.text[:0], len(key)+1)
	for range count {
		start, end := len(k.text), bytes.IndexByte(key, 0)
		k.text, key = appendPlus(k.text, key[:end], minusOnes), key[end+1:]
		k.Cells = append(k.Cells, k.text[start:])
	}
}

// Write adds the cells to the current row.
func (k *Key) Write(out *mapreduce.Rows) {
	for _, cell := range k.Cells {
		out.Bytes(cell)
	}
}

// Append appends one cell to a value.
func Append(value, cell []byte) []byte {
	return append(binary.AppendUvarint(value, uint64(len(cell))), cell...)
}

// AppendRow appends the cells of some columns to a value, unchanged.
func AppendRow(value []byte, row mapreduce.Row, columns []int) []byte {
	for _, column := range columns {
		value = Append(value, row.Cell(column))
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
		var cell []byte
		cell, value = Cut(value)
		out.Bytes(cell)
	}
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

// TextColumns returns result columns with the names of some of a table's.
func TextColumns(names []string, columns []int) (result []mapreduce.Column) {
	for _, column := range columns {
		result = append(result, mapreduce.Text(names[column]))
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
