package tokens

import (
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
)

const (
	slotSize = 32
	// fewestSlots leaves room for any one batch.
	fewestSlots = 2 * pieceSize
	mostSlots   = 1 << 31
	// sparseBelow is the size below which a table is kept a quarter full, not half.
	sparseBelow = 1 << 18
	moveBatch   = 256
)

// prefetchStep is small, since a processor drops the prefetches that it has no room for.
const prefetchStep = 16

// table maps short tokens to numbers, by linear probing.
type table struct {
	budget           *memory.Budget
	slots            []slot
	used             []uint32 // the slots that are taken, oldest first
	seen, seenLately int64    // keys, in all and since the last drain
	moving           *[moveBatch + lookAhead]slot
}

func newTable(budget *memory.Budget, size int) table {
	return table{
		budget: budget,
		slots:  memory.Alloc[slot](budget, size),
		used:   memory.Alloc[uint32](budget, size/2)[:0],
		moving: new([moveBatch + lookAhead]slot),
	}
}

func (t *table) mask() uint64 { return uint64(len(t.slots)-1) * slotSize }

// find returns the index of the slot that holds a hashed key, or should.
func (t *table) find(key *slot) uint32 {
	for at := key.value / slotSize; ; at++ {
		at &= uint64(len(t.slots) - 1)
		if s := &t.slots[at]; s.word(0) == key.word(0) && s.word(1) == key.word(1) && s.word(2) == key.word(2) || s.isEmpty() {
			return uint32(at)
		}
	}
}

// add adds n to the value of a hashed key. There must be room for it.
func (t *table) add(key *slot, n uint64) {
	at := t.find(key)
	if t.slots[at].isEmpty() {
		t.slots[at].key = key.key
		t.used = append(t.used, at)
	}
	t.slots[at].value += n
}

// count adds 1 for each of the hashed keys. There must be room for them all,
// and their slice must have a capacity of lookAhead more.
func (t *table) count(keys []slot) {
	if !useVectors || len(keys) == 0 {
		t.countPortable(keys)
		return
	}
	taken := len(t.used)
	t.prefetch(keys[:min(len(keys), lookAhead)])
	t.used = t.used[:taken+countKeys(&t.slots[0], t.mask(), &keys[0], len(keys), &t.used[:taken+len(keys)][taken])]
}

func (t *table) countPortable(keys []slot) {
	for i := range keys {
		t.add(&keys[i], 1)
	}
}

func (t *table) prefetch(keys []slot) {
	if len(keys) > 0 {
		prefetchSlots(&t.slots[0], t.mask(), &keys[0], len(keys))
	}
}

// makeRoom reports whether so many more keys fit, once the table has grown if
// it should and can.
func (t *table) makeRoom(keys int) bool {
	fits := len(t.used)+keys <= cap(t.used)
	t.seen, t.seenLately = t.seen+int64(keys), t.seenLately+int64(keys)
	// A probe that misses costs more than a little memory.
	if fits && (len(t.slots) >= sparseBelow || len(t.used) <= len(t.slots)/4) {
		return true
	}
	return t.shouldGrow() && t.grow() || fits
}

// shouldGrow weighs a larger table against emptying this one. When few tokens
// repeat, emptying a table that fits the cache is the cheaper.
func (t *table) shouldGrow() bool {
	slots, tokens := int64(len(t.slots)), int64(len(t.used))
	switch {
	case t.seen >= 128*slots: // so much has passed through that the cost no longer matters
		return true
	case slots < sparseBelow: // little text has had the chance to repeat
		return 2*t.seenLately >= 3*tokens
	case slots > sparseBelow && t.seen < 8*slots: // fresh pages would cost more than the counting so far
		return false
	}
	return t.seenLately >= 3*tokens
}

// reserve reports whether so many keys fit, once the table has grown if it must and can.
func (t *table) reserve(keys int) bool {
	size := len(t.slots)
	for size < 2*keys || size < min(4*keys, sparseBelow) {
		size *= 2
	}
	return size == len(t.slots) || t.resize(size)
}

func (t *table) grow() bool {
	if size := 2 * len(t.slots); size >= sparseBelow {
		return t.resize(size)
	}
	return t.resize(4 * len(t.slots))
}

// resize makes the table larger, if the budget allows.
func (t *table) resize(size int) bool {
	// Half of what is left stays for the runs that a flush makes.
	if size > mostSlots || int64(size)*slotSize > t.budget.Available()/2 {
		return false
	}
	larger := newTable(t.budget, size)
	// The oldest tokens, which are the most frequent, get first choice again.
	for indexes := range slices.Chunk(t.used, moveBatch) {
		keys := t.gather(indexes)
		hashAll(keys)
		larger.count(keys)
		for i, at := range larger.used[len(larger.used)-len(keys):] {
			larger.slots[at].value = t.slots[indexes[i]].value
		}
	}
	t.free()
	t.slots, t.used = larger.slots, larger.used
	return true
}

// gather copies slots in a loop short enough for their cache misses to overlap.
func (t *table) gather(indexes []uint32) []slot {
	into := t.moving[:len(indexes)]
	for i, at := range indexes {
		into[i] = t.slots[at]
	}
	return into
}

// drain visits and removes every token.
func (t *table) drain(visit func(*slot)) {
	for indexes := range slices.Chunk(t.used, moveBatch) {
		taken := t.gather(indexes)
		for i, at := range indexes {
			t.slots[at] = slot{}
			visit(&taken[i])
		}
	}
	t.used, t.seenLately = t.used[:0], 0
}

func (t *table) free() {
	memory.Free(t.budget, t.slots)
	memory.Free(t.budget, t.used)
	t.slots, t.used = nil, nil
}
