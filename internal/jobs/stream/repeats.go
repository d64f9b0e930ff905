package stream

import (
	"bytes"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
)

const (
	batchSize       = 32
	repeatSlots     = 1 << 16
	longestRepeated = 28 // so that a slot has 32 bytes
)

// repeats folds the short lines that a mapper writes again and again, such as
// "the\t1", into one record with a count, so that far less is sorted and sent.
// A key always has the same slot, and any other line for it turns out the one that
// is there. So the values of a key keep their order, and no reducer can tell.
type repeats struct {
	emit    func(key, value []byte, count int)
	slots   []repeatSlot
	used    []uint16
	touched uint16 // a sum that keeps the compiler from dropping the early loads in add
}

type repeatSlot struct {
	count              uint16
	keySize, valueSize uint8
	text               [longestRepeated]byte
}

func (s *repeatSlot) key() []byte   { return s.text[:s.keySize] }
func (s *repeatSlot) value() []byte { return s.text[s.keySize:][:s.valueSize] }

// enable gives it slots; without them every line passes.
func (r *repeats) enable(budget *memory.Budget) {
	slots := repeatSlots
	for slots > 1 && int64(slots)*32 > budget.Limit()/8 {
		slots /= 2
	}
	r.slots = memory.Alloc[repeatSlot](budget, slots)
}

type pair struct{ key, value []byte }

func (p *pair) fits() bool { return len(p.key)+len(p.value) <= longestRepeated }

// ignores reports whether a pair can neither be held nor overtake one that is.
func (r *repeats) ignores(key, value []byte) bool {
	return r.slots == nil || len(r.used) == 0 && len(key)+len(value) > longestRepeated
}

// add touches the slots of a whole batch first, so that their cache misses overlap.
func (r *repeats) add(batch []pair) {
	var places [batchSize]uint16
	for i := range batch {
		places[i] = uint16(xxh3.Hash(batch[i].key)) & uint16(len(r.slots)-1)
	}
	for _, at := range places[:len(batch)] {
		r.touched += r.slots[at].count
	}
	for i := range batch {
		r.addAt(places[i], &batch[i])
	}
}

func (r *repeats) addAt(at uint16, p *pair) {
	key, value := p.key, p.value
	slot := &r.slots[at]
	sameKey := slot.count > 0 && bytes.Equal(slot.key(), key)
	switch {
	case sameKey && slot.count < math.MaxUint16 && bytes.Equal(slot.value(), value):
		slot.count++
	case !p.fits() && !sameKey:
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
