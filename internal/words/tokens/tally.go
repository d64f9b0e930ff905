package tokens

import "github.com/rankfold/rankfold/internal/base/memory"

// Tally adds up numbers by token, exactly as the tokens are given, for one
// thread.
type Tally struct {
	short    table
	long     longTable
	overflow func(token []byte, n uint64)

	// Short tokens wait here, so that the cache misses of their slots overlap.
	waiting      [prefetchStep]slot
	amounts      [prefetchStep]uint64
	waitingCount int
}

// NewTally returns a Tally that hands what it has no room for to overflow.
func NewTally(budget *memory.Budget, overflow func(token []byte, n uint64)) *Tally {
	return &Tally{short: newTable(budget, fewestSlots), long: newLongTable(budget, fewestLongSlots), overflow: overflow}
}

// Add adds n to a token, which must not be empty.
func (t *Tally) Add(token []byte, n uint64) {
	switch {
	case len(token) > longestKept:
		t.overflow(token, n)
	case fitsSlot(token):
		t.waiting[t.waitingCount].setToken(token)
		t.amounts[t.waitingCount] = n
		if t.waitingCount++; t.waitingCount == len(t.waiting) {
			t.addWaiting()
		}
	default:
		t.addLong(token, n)
	}
}

func (t *Tally) addWaiting() {
	keys := t.waiting[:t.waitingCount]
	if len(keys) == 0 {
		return
	}
	if !t.short.makeRoom(len(keys)) {
		t.drainShort(t.overflow)
	}
	hashAll(keys)
	t.short.prefetch(keys)
	for i := range keys {
		t.short.add(&keys[i], t.amounts[i])
	}
	t.waitingCount = 0
}

func (t *Tally) addLong(token []byte, n uint64) {
	total := t.long.value(token)
	if total == nil {
		if !t.long.grow() {
			t.long.drain(t.overflow)
		}
		total = t.long.value(token)
	}
	*total += n
}

// Drain visits and removes each token that is held. Any call of overflow comes first.
func (t *Tally) Drain(visit func(token []byte, n uint64)) {
	t.addWaiting()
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
