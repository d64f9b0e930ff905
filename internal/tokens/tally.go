package tokens

import "github.com/rankfold/rankfold/internal/memory"

// Tally adds up numbers by token, exactly as the tokens are given, for one
// thread.
type Tally struct {
	short    table
	long     longTable
	overflow func(token []byte, n uint64)
}

// NewTally returns a Tally that hands what it has no room for to overflow.
func NewTally(budget *memory.Budget, overflow func(token []byte, n uint64)) *Tally {
	return &Tally{newTable(budget, fewestSlots), newLongTable(budget, fewestLongSlots), overflow}
}

// Add adds n to a token, which must not be empty.
func (t *Tally) Add(token []byte, n uint64) {
	if len(token) > longestKept {
		t.overflow(token, n)
		return
	}
	if fitsSlot(token) {
		var key slot
		key.setKey(token)
		if !t.short.makeRoom(1) {
			t.drainShort(t.overflow)
		}
		t.short.add(&key, n)
		return
	}
	total := t.long.value(token)
	if total == nil {
		if !t.long.grow() {
			t.long.drain(t.overflow)
		}
		total = t.long.value(token)
	}
	*total += n
}

// Drain visits and removes each token that is held.
func (t *Tally) Drain(visit func(token []byte, n uint64)) {
	t.drainShort(visit)
	t.long.drain(visit)
}

func (t *Tally) drainShort(visit func(token []byte, n uint64)) {
	t.short.drain(func(s *slot) { visit(s.token(), s.value) })
}

// Close frees the tables.
func (t *Tally) Close() {
	t.short.free()
	t.long.free()
}
