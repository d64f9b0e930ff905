package tokens

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
)

const (
	// longestKept is the size above which a token is unlikely to come again.
	longestKept = 255
	// bytesPerLongToken is the room for text that each entry is given.
	bytesPerLongToken = 48
	fewestLongSlots   = 256
	mostLongSlots     = 1 << 26
)

type longSlot struct {
	value uint64
	start uint32
	check uint16 // part of the hash
	size  uint8  // 0 when the slot is empty
}

// longTable maps the tokens that do not fit a slot to numbers.
type longTable struct {
	budget *memory.Budget
	slots  []longSlot
	used   []uint32
	text   []byte
}

func newLongTable(budget *memory.Budget, slots int) longTable {
	return longTable{
		budget: budget,
		slots:  memory.Alloc[longSlot](budget, slots),
		used:   memory.Alloc[uint32](budget, slots/2)[:0],
		text:   memory.Alloc[byte](budget, slots/2*bytesPerLongToken)[:0],
	}
}

func (t *longTable) token(s *longSlot) []byte { return t.text[s.start:][:s.size] }

// value returns where the number of a token is kept, which starts at 0, or nil
// if the token is new and the table is full.
func (t *longTable) value(token []byte) *uint64 {
	hash := xxh3.Hash(token)
	check := uint16(hash >> 48)
	for at := hash; ; at++ {
		at &= uint64(len(t.slots) - 1)
		s := &t.slots[at]
		if s.check == check && bytes.Equal(t.token(s), token) {
			return &s.value
		}
		if s.size > 0 {
			continue
		}
		if len(t.used) == cap(t.used) || len(t.text)+len(token) > cap(t.text) {
			return nil
		}
		*s = longSlot{start: uint32(len(t.text)), check: check, size: uint8(len(token))}
		t.text, t.used = append(t.text, token...), append(t.used, uint32(at))
		return &s.value
	}
}

// grow makes the table larger, if the budget allows.
func (t *longTable) grow() bool {
	size := 2 * len(t.slots)
	if size > mostLongSlots || int64(size)*bytesPerLongToken > t.budget.Available()/2 {
		return false
	}
	larger := newLongTable(t.budget, size)
	t.drain(func(token []byte, value uint64) { *larger.value(token) = value })
	t.free()
	*t = larger
	return true
}

// drain visits and removes every token.
func (t *longTable) drain(visit func(token []byte, value uint64)) {
	for _, at := range t.used {
		s := &t.slots[at]
		visit(t.token(s), s.value)
		*s = longSlot{}
	}
	t.used, t.text = t.used[:0], t.text[:0]
}

func (t *longTable) free() {
	memory.Free(t.budget, t.slots)
	memory.Free(t.budget, t.used)
	memory.Free(t.budget, t.text)
	t.slots, t.used, t.text = nil, nil, nil
}
