package stream

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/rankfold/rankfold/internal/value/codec"
)

// layout turns a mapper's pairs into records whose byte order is Hadoop's order.
//
//	key:    | partition (0-3 bytes) | sort key, which no other one starts with |
//	value:  | repeats×2 + hasKey (uvarint) | key length (uvarint), key | value |
//
// Usually the sort key is the mapper's key and a zero byte. Only where the key
// cannot be read back from it does the record's value hold the key as well.
type layout struct {
	partitioner
	sortSpecs []keySpec // of KeyFieldBasedComparator
}

func (l *layout) partitionBytes() int { return (bits.Len(uint(l.reducers-1)) + 7) / 8 }

func (l *layout) partitionOf(recordKey []byte) (partition int) {
	for _, b := range recordKey[:l.partitionBytes()] {
		partition = partition<<8 | int(b)
	}
	return partition
}

// appendKey reports whether key can be read back from what it appends.
func (l *layout) appendKey(to, key []byte) (_ []byte, readable bool) {
	if l.reducers > 1 {
		partition := l.of(key)
		for shift := 8 * (l.partitionBytes() - 1); shift >= 0; shift -= 8 {
			to = append(to, byte(partition>>shift))
		}
	}
	if l.sortSpecs == nil {
		start := len(to)
		to = appendText(to, key)
		return to, len(to) == start+len(key)+1
	}
	for _, spec := range l.sortSpecs {
		start := len(to)
		switch selected, found := spec.cut(key, l.separator); {
		case !found:
			to = append(to, 0)
		case spec.numeric:
			to = appendNumber(to, selected)
		default:
			to = appendText(append(to, 1), selected)
		}
		if spec.reverse {
			invert(to[start:])
		}
	}
	return to, false
}

// recordBuffer holds one record after another.
type recordBuffer struct{ key, value []byte }

func (r *recordBuffer) set(l *layout, key, value []byte, repeats int) {
	var readable bool
	r.key, readable = l.appendKey(r.key[:0], key)
	if readable {
		r.value = binary.AppendUvarint(r.value[:0], uint64(repeats)<<1)
	} else {
		r.value = binary.AppendUvarint(r.value[:0], uint64(repeats)<<1|1)
		r.value = append(binary.AppendUvarint(r.value, uint64(len(key))), key...)
	}
	r.value = append(r.value, value...)
}

// pair returns what a record stands for, and how many times.
func (l *layout) pair(recordKey, recordValue []byte) (key, value []byte, repeats int) {
	header, size := binary.Uvarint(recordValue)
	value, repeats = recordValue[size:], int(header>>1)
	if header&1 == 0 {
		return recordKey[l.partitionBytes() : len(recordKey)-1], value, repeats
	}
	length, size := binary.Uvarint(value)
	return value[size:][:length], value[size:][length:], repeats
}

// describe shows a record's key in --explain.
func (l *layout) describe(recordKey []byte) string {
	sortKey := bytes.TrimSuffix(recordKey[l.partitionBytes():], []byte{0})
	return fmt.Sprintf("part %d %.80q", l.partitionOf(recordKey), sortKey)
}

// appendText ends text with a zero byte. Within it, 0 and 1 become 1 1 and 1 2.
func appendText(to, text []byte) []byte {
	plain := 0
	for at, b := range text {
		if b <= 1 {
			to, plain = append(append(to, text[plain:at]...), 1, b+1), at+1
		}
	}
	return append(append(to, text[plain:]...), 0)
}

// appendNumber reads what sort -n would, at any length: a minus sign, digits, a
// point and digits. The rest does not count, so other text is zero.
func appendNumber(to, text []byte) []byte {
	const negative, zero, positive = 1, 2, 3
	text, isNegative := bytes.CutPrefix(text, []byte("-"))
	whole, text := cutDigits(bytes.TrimLeft(text, "0"))
	var fraction []byte
	if len(text) > 0 && text[0] == '.' {
		fraction, _ = cutDigits(text[1:])
		fraction = bytes.TrimRight(fraction, "0")
	}
	if len(whole)+len(fraction) == 0 {
		return append(to, zero)
	}
	sign := len(to)
	to = codec.AppendInt(append(to, positive), int64(len(whole)))
	to = append(append(append(to, whole...), fraction...), 0)
	if isNegative {
		invert(to[sign:])
		to[sign] = negative
	}
	return to
}

func cutDigits(text []byte) (digits, rest []byte) {
	end := 0
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return text[:end], text[end:]
}

func invert(data []byte) {
	for i := range data {
		data[i] = ^data[i]
	}
}
