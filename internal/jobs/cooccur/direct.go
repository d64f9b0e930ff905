package cooccur

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
)

// The two usual formats are encoded here, many rows at a time, since the calls
// of writeAny cost as much as counting the cells.

func appendGloVe(records []byte, cells []cell) []byte {
	for i := range cells {
		records = binary.LittleEndian.AppendUint64(records, uint64(cells[i].right+1)<<32|uint64(cells[i].left+1))
		records = binary.LittleEndian.AppendUint64(records, math.Float64bits(cells[i].value))
	}
	return records
}

// writeTSV is writeAny for three columns, and words that hold no tab or line end.
func (w *cellWriter) writeTSV(cells []cell) {
	lines, first, integers := w.encoded[:0], 0, w.writesIntegers()
	for i := range cells {
		left, right := w.vocabulary.word(cells[i].left), w.vocabulary.word(cells[i].right)
		if left[0] == '"' || right[0] == '"' {
			w.out.Raw(lines, i-first)
			w.writeAny(cells[i : i+1])
			lines, first = lines[:0], i+1
			continue
		}
		lines = appendWordAndTab(appendWordAndTab(lines, left), right)
		if sum := cells[i].sum.Low; !integers {
			lines = append(w.out.AppendFloat(lines, cells[i].value), '\n')
		} else if sum < 10 {
			lines = append(lines, '0'+byte(sum), '\n')
		} else {
			lines = append(strconv.AppendUint(lines, sum, 10), '\n')
		}
	}
	w.out.Raw(lines, len(cells)-first)
	w.encoded = lines
}

// appendWordAndTab copies a short word in one move, whatever its length.
func appendWordAndTab(line, word []byte) []byte {
	const move = 16
	if len(word) >= move || cap(word) < move {
		return append(append(line, word...), '\t')
	}
	end := len(line)
	line = slices.Grow(line, move)[:end+move]
	*(*[move]byte)(line[end:]) = [move]byte(word[:move])
	line[end+len(word)] = '\t'
	return line[:end+len(word)+1]
}
