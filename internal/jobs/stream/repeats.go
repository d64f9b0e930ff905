package stream

import (
	"bytes"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/memory"
)

const (
	repeatSlots     = 1 << 16
	longestRepeated = 28 // so that a slot has 32 bytes
)

// repeats folds the short lines that a mapper writes again and again, such as
// "the\t1", into one record with a count, so that far less is sorted and sent.
// A key always has the same slot, and any other line for it turns out the one that
// is there. So the values of a key keep their order, and no reducer can tell.
type repeats struct {
	emit  func(key, value []byte, count int)
	slots []repeatSlot
	used  []uint16
}

type repeatSlot struct {
	count              uint16
	keySize, valueSize uint8
	text               [longestRepeated]byte
}

func (s *repeatSlot) key() []byte   { return s.text[:s.keySize] }
func (s *repeatSlot) value() []byte { return s.text[s.keySize:][:s.valueSize] }

func newRepeats(budget *memory.Budget, emit func(key, value []byte, count int)) *repeats {
	slots := repeatSlots
	for slots > 1 && int64(slots)*32 > budget.Limit()/8 {
		slots /= 2
	}
	return &repeats{emit: emit, slots: memory.Alloc[repeatSlot](budget, slots)}
}

func (r *repeats) add(key, value []byte) {
	fits := len(key)+len(value) <= longestRepeated
	if !fits && (len(r.used) == 0 || len(key) > longestRepeated) {
		r.emit(key, value, 1)
		return
	}
	at := uint16(xxh3.Hash(key)) & uint16(len(r.slots)-1)
	slot := &r.slots[at]
	sameKey := slot.count > 0 && bytes.Equal(slot.key(), key)
	switch {
	case sameKey && slot.count < math.MaxUint16 && bytes.Equal(slot.value(), value):
		slot.count++
	case !fits && !sameKey:
		r.emit(key, value, 1)
	default:
		r.replace(at, key, value)
	}
}

func (r *repeats) replace(at uint16, key, value []byte) {
	slot := &r.slots[at]
	if slot.count > 0 {
		r.emit(slot.key(), slot.value(), int(slot.count))
	} else if slot.keySize != vacated {
		r.used = append(r.used, at)
	}
	if len(key)+len(value) > longestRepeated {
		*slot = repeatSlot{keySize: vacated}
		r.emit(key, value, 1)
		return
	}
	slot.count, slot.keySize, slot.valueSize = 1, uint8(len(key)), uint8(len(value))
	copy(slot.text[copy(slot.text[:], key):], value)
}

// vacated marks an empty slot that is on the list of used ones.
const vacated = math.MaxUint8

func (r *repeats) flush() {
	for _, at := range r.used {
		if slot := &r.slots[at]; slot.count > 0 {
			r.emit(slot.key(), slot.value(), int(slot.count))
		}
		r.slots[at] = repeatSlot{}
	}
	r.used = r.used[:0]
}
