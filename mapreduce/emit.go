package mapreduce

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// emitter encodes records for the engine, on one thread.
type emitter[K, V any] struct {
	plan *plan[K, V]
	task *engine.Task
	hot  *hotKeys[V] // nil unless values are combined and hold no pointers

	bareKey, flatValue, bareValue bool
	// The engine is given a slice of the value, which would move a parameter to the heap.
	value                    V
	encodedKey, encodedValue []byte
}

func (p *plan[K, V]) newEmitter(task *engine.Task, order engine.Order) *emitter[K, V] {
	e := &emitter[K, V]{
		plan: p, task: task,
		bareKey: p.keys.Bare() && p.Partition == nil, flatValue: p.values.Flat(), bareValue: p.values.Bare(),
	}
	if order.Combine != nil && e.flatValue {
		e.hot = newHotKeys(task, p.Combine, p.failToCombine)
	}
	return e
}

func (e *emitter[K, V]) emit(key K, value V) {
	var encoded []byte
	if e.bareKey {
		encoded = codec.Text(&key)
	} else {
		encoded = e.encodeKey(key)
	}
	if e.hot != nil && e.hot.add(encoded, &value) {
		return
	}
	e.value = value
	switch {
	case e.flatValue:
		e.task.Emit(encoded, codec.Memory(&e.value))
	case e.bareValue:
		e.task.Emit(encoded, codec.Text(&e.value))
	default:
		e.encodedValue = e.plan.values.Append(e.encodedValue[:0], &e.value)
		e.task.Emit(encoded, e.encodedValue)
	}
}

func (e *emitter[K, V]) encodeKey(key K) []byte {
	p, encoded := e.plan, e.encodedKey[:0]
	if p.Partition != nil {
		encoded = codec.AppendInt(encoded, int64(p.Partition(key)))
	}
	e.encodedKey = p.keys.Append(encoded, &key, p.Leads != nil && p.Leads(key))
	return e.encodedKey
}

func (e *emitter[K, V]) flush() {
	if e.hot != nil {
		e.hot.flush()
	}
}

func (e *emitter[K, V]) close() {
	if e.hot != nil {
		e.hot.close()
	}
}
