package record

import (
	"github.com/rankfold/rankfold/internal/base/memory"
)

// hugeText is the size from which a record's text is kept off the Go heap, where
// growing it step by step would take several times its size.
const hugeText = 1 << 20

// Buffer holds the text of records.
type Buffer struct {
	Budget *memory.Budget
	Data   []byte
	mapped []byte // where Data lies while it is huge
}

// Reserve returns text, which the buffer holds, with room for so much more if that is huge.
func (b *Buffer) Reserve(text []byte, more int) []byte {
	const spare = 1 << 10
	if more < hugeText || more+spare <= cap(text)-len(text) {
		return text
	}
	old := b.mapped
	b.mapped = memory.Alloc[byte](b.Budget, len(text)+more+spare)
	b.Data = append(b.mapped[:0], text...)
	memory.Free(b.Budget, old)
	return b.Data
}

// Shrink gives back the memory of a huge record.
func (b *Buffer) Shrink() {
	if b.mapped != nil || cap(b.Data) > hugeText {
		memory.Free(b.Budget, b.mapped)
		b.Data, b.mapped = nil, nil
	}
}
