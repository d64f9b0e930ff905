package mapreduce

import (
	"unsafe"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/shortkey"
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

	table  []hotSlot[V]
	used   int
	full   bool
	credit int // falls with each miss of a full table, and rises with each hit

	batch   [hotBatch]hotSlot[V]
	waiting int
	fetched bool // keeps the loads that fetch slots from being dropped
}

type hotSlot[V any] struct {
	key   shortkey.Key
	total V
}

const (
	hotBatch     = 64
	firstSlots   = 1 << 9
	mostHotBytes = 16 << 20
	mostCredit   = 1 << 16
)

// Generic code is compiled in the user's package, which can inline a function of
// package shortkey only if plain code here has done so. These three see to that.

func loadKey(window *[shortkey.Size]byte, length int) shortkey.Key {
	return shortkey.Load(window, length)
}

func homeOf(key *shortkey.Key, slots int) uint32 { return uint32(key.Hash()>>32) & uint32(slots-1) }

func endsSearch(held, wanted *shortkey.Key) bool { return held.Equals(*wanted) || held.IsZero() }

func newHotKeys[V any](task *engine.Task, combine func(V, V) V, fail func([]byte, any)) *hotKeys[V] {
	table := memory.Alloc[hotSlot[V]](task.Memory(), firstSlots)
	return &hotKeys[V]{task: task, combine: combine, fail: fail, table: table, credit: mostCredit}
}

// add reports whether it has taken the record. It reads past the end of the key,
// though not of its page, since a branch on the length would often be mispredicted.
//
//go:nocheckptr
//go:norace
func (h *hotKeys[V]) add(key []byte, value *V) bool {
	const pageSize = 4096
	if uint(len(key)-1) >= shortkey.Size-1 || h.credit < 0 {
		return false
	}
	next := &h.batch[h.waiting%hotBatch]
	if start := unsafe.Pointer(unsafe.SliceData(key)); uintptr(start)%pageSize <= pageSize-shortkey.Size {
		next.key = loadKey((*[shortkey.Size]byte)(start), len(key))
	} else {
		next.key = shortkey.Of(key)
	}
	next.total = *value
	h.waiting++
	if h.waiting == hotBatch {
		h.settle()
	}
	return true
}

// settle combines the batch.
func (h *hotKeys[V]) settle() {
	batch := h.batch[:h.waiting]
	h.waiting = 0
	if !h.full && h.used+hotBatch > len(h.table)/2 {
		h.grow()
	}
	var homes [hotBatch]uint32
	for i := range batch {
		homes[i] = homeOf(&batch[i].key, len(h.table))
	}
	for _, home := range homes[:len(batch)] {
		h.fetched = h.table[home].key.IsZero()
	}

	var current *hotSlot[V]
	defer func() {
		if current != nil {
			h.fail(current.key.Text(), recover())
		}
	}()
	misses := 0
	for i := range batch {
		current = &batch[i]
		slot := h.find(&current.key, homes[i])
		switch {
		case !slot.key.IsZero():
			slot.total = h.combine(slot.total, current.total)
		case h.full:
			h.emit(current)
			misses++
		default:
			*slot = *current
			h.used++
		}
	}
	current = nil
	h.credit = min(h.credit+len(batch)-2*misses, mostCredit)
}

// find returns the key's slot, or the free one that would be.
func (h *hotKeys[V]) find(key *shortkey.Key, at uint32) *hotSlot[V] {
	for ; ; at = (at + 1) & uint32(len(h.table)-1) {
		if slot := &h.table[at]; endsSearch(&slot.key, key) {
			return slot
		}
	}
}

func (h *hotKeys[V]) grow() {
	var larger []hotSlot[V]
	budget, size := h.task.Memory(), 2*int64(len(h.table))*int64(unsafe.Sizeof(h.table[0]))
	if size <= min(mostHotBytes, budget.Limit()/4) {
		larger = memory.TryAlloc[hotSlot[V]](budget, 2*len(h.table))
	}
	if larger == nil {
		h.full = true
		return
	}
	old := h.table
	h.table = larger
	for _, slot := range old {
		if !slot.key.IsZero() {
			*h.find(&slot.key, homeOf(&slot.key, len(larger))) = slot
		}
	}
	memory.Free(budget, old)
}

func (h *hotKeys[V]) emit(slot *hotSlot[V]) {
	h.task.Emit(slot.key.Text(), codec.Memory(&slot.total))
}

// flush hands all the totals to the engine.
func (h *hotKeys[V]) flush() {
	h.settle()
	for i := range h.table {
		if !h.table[i].key.IsZero() {
			h.emit(&h.table[i])
		}
	}
	clear(h.table)
	h.used, h.full, h.credit = 0, false, mostCredit
}

func (h *hotKeys[V]) close() {
	memory.Free(h.task.Memory(), h.table)
	h.table = nil
}
