package mapreduce

import (
	"math/bits"
	"unsafe"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// hotKeys combines the values of short keys before they reach the engine's own
// table, which must decode them and waits for memory at every record. Here a key
// and its typed total share a slot, and slots are fetched a batch at a time.
//
// It keeps the keys that come first, which in most data are the frequent ones,
// and stands aside once it is full and seldom hit. V must hold no pointers.
type hotKeys[V any] struct {
	task    *engine.Task
	combine func(total, value V) V
	fail    func(key []byte, cause any) // called for a panic in combine

	slots  []hotSlot[V]
	shift  uint
	used   int
	full   bool
	credit int // falls with each miss of a full table, and rises with each hit

	batch   [hotBatch]hotSlot[V]
	homes   [hotBatch]uint64
	waiting int
	fetched uint64 // keeps the loads that fetch slots from being dropped
}

type hotSlot[V any] struct {
	key   shortKey
	total V
}

// shortKey has a key's bytes, then zeros, and its length in the last byte. A
// free slot has length 0.
type shortKey struct{ a, b, c uint64 }

const (
	shortKeySize = 24
	hotBatch     = 64
	firstSlots   = 1 << 9
	mostHotBytes = 16 << 20
	mostCredit   = 1 << 16
)

// shortMasks[n] keeps the first n bytes.
var shortMasks = func() (masks [shortKeySize]shortKey) {
	for n := range masks {
		mask := func(from int) uint64 { return 1<<(8*min(max(n-from, 0), 8)) - 1 }
		masks[n] = shortKey{mask(0), mask(8), mask(16)}
	}
	return masks
}()

func newHotKeys[V any](task *engine.Task, combine func(V, V) V, fail func([]byte, any)) *hotKeys[V] {
	h := &hotKeys[V]{task: task, combine: combine, fail: fail, credit: mostCredit}
	h.resize(memory.Alloc[hotSlot[V]](task.Memory(), firstSlots))
	return h
}

// add reports whether it has taken the record. It reads past the end of the key,
// though not of its page, since a branch on the length would often be mispredicted.
//
//go:nocheckptr
//go:norace
func (h *hotKeys[V]) add(key []byte, value *V) bool {
	n := len(key)
	if uint(n-1) >= shortKeySize-1 || h.credit < 0 {
		return false
	}
	start := unsafe.Pointer(unsafe.SliceData(key))
	var spare shortKey
	if uintptr(start)&4095 > 4096-shortKeySize {
		start = unsafe.Pointer(&spare)
		copy((*[shortKeySize]byte)(start)[:], key)
	}
	words, mask := (*shortKey)(start), &shortMasks[n]
	next := &h.batch[h.waiting%hotBatch]
	next.key, next.total = shortKey{words.a & mask.a, words.b & mask.b, words.c&mask.c | uint64(n)<<56}, *value
	if h.waiting++; h.waiting == hotBatch {
		h.settle()
	}
	return true
}

func (k *shortKey) hash() uint64 {
	high, low := bits.Mul64(k.a^0x9e3779b97f4a7c15, k.b^bits.RotateLeft64(k.c*0xa0761d6478bd642f, 32)^0xe7037ed1a0b428db)
	return (high ^ low) * 0x8ebc6af09c88c6e3
}

func (k *shortKey) bytes() []byte { return (*[shortKeySize]byte)(unsafe.Pointer(k))[:k.c>>56] }

// settle combines the batch.
func (h *hotKeys[V]) settle() {
	batch := h.batch[:h.waiting]
	h.waiting = 0
	if !h.full && h.used+hotBatch > len(h.slots)/2 {
		h.grow()
	}
	slots, shift, fetched := h.slots, h.shift&63, uint64(0)
	for i := range batch {
		h.homes[i] = batch[i].key.hash() >> shift
	}
	for _, home := range h.homes[:len(batch)] {
		fetched += slots[home].key.c
	}
	h.fetched = fetched

	var current *hotSlot[V]
	defer func() {
		if current != nil {
			h.fail(current.key.bytes(), recover())
		}
	}()
	misses := 0
	for i := range batch {
		current = &batch[i]
		slot := h.find(&current.key, h.homes[i])
		switch {
		case slot.key.c != 0:
			slot.total = h.combine(slot.total, current.total)
		case h.full:
			h.emit(current)
			misses++
		default:
			*slot = *current
			h.used++
		}
	}
	current, h.credit = nil, min(h.credit+len(batch)-2*misses, mostCredit)
}

// find returns the key's slot, or the free one that would be.
func (h *hotKeys[V]) find(key *shortKey, at uint64) *hotSlot[V] {
	for ; ; at = (at + 1) & uint64(len(h.slots)-1) {
		slot := &h.slots[at]
		if (slot.key.a^key.a)|(slot.key.b^key.b)|(slot.key.c^key.c) == 0 || slot.key.c == 0 {
			return slot
		}
	}
}

func (h *hotKeys[V]) grow() {
	var larger []hotSlot[V]
	if size := 2 * int64(len(h.slots)) * int64(unsafe.Sizeof(h.slots[0])); size <= min(mostHotBytes, h.task.Memory().Limit()/4) {
		larger = memory.TryAlloc[hotSlot[V]](h.task.Memory(), 2*len(h.slots))
	}
	if h.full = larger == nil; !h.full {
		h.resize(larger)
	}
}

func (h *hotKeys[V]) resize(slots []hotSlot[V]) {
	old := h.slots
	h.slots, h.shift = slots, uint(bits.LeadingZeros64(uint64(len(slots)-1)))
	for i := range old {
		if key := &old[i].key; key.c != 0 {
			*h.find(key, key.hash()>>h.shift) = old[i]
		}
	}
	memory.Free(h.task.Memory(), old)
}

func (h *hotKeys[V]) emit(slot *hotSlot[V]) {
	h.task.Emit(slot.key.bytes(), codec.Memory(&slot.total))
}

// flush hands all the totals to the engine.
func (h *hotKeys[V]) flush() {
	h.settle()
	for i := range h.slots {
		if h.slots[i].key.c != 0 {
			h.emit(&h.slots[i])
		}
	}
	clear(h.slots)
	h.used, h.full, h.credit = 0, false, mostCredit
}

func (h *hotKeys[V]) close() {
	memory.Free(h.task.Memory(), h.slots)
	h.slots = nil
}
