package mapreduce

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// Spool is a list that moves to disk when it grows large. A reducer can keep one
// side of a join in it, and read that again for each record of the other. A
// failure of the disk ends the job.
type Spool[T any] struct {
	task   *engine.Task
	codec  *codec.Codec[T]
	length int64

	// In the blocks and in the tail, each value has its length in front, in four bytes.
	blocks *runs.Spool
	tail   []byte
	buffer []byte
}

// fullTail leaves room for one more value in a page of the store.
const fullTail = 60 << 10

// NewSpool returns an empty spool that lasts as long as the task. T must have a
// built-in encoding.
func NewSpool[T any](task *Task) *Spool[T] {
	values, err := codec.ForValues[T]()
	if err != nil {
		panic(parallel.Stop{Err: fmt.Errorf("cannot spool %v: %w", reflect.TypeFor[T](), err)})
	}
	s := &Spool[T]{task: task.engine, codec: values, blocks: task.job.NewSpool()}
	task.hooks = slices.Insert(task.hooks, 0, s.blocks.Close) // after any hook that reads it
	return s
}

// Add appends a copy of value.
func (s *Spool[T]) Add(value T) {
	start := len(s.tail)
	s.tail = s.codec.Append(append(s.tail, 0, 0, 0, 0), &value)
	binary.LittleEndian.PutUint32(s.tail[start:], uint32(len(s.tail)-start-4))
	s.length++
	if len(s.tail) >= fullTail {
		s.check(s.blocks.AddBlock(s.tail))
		s.tail = s.tail[:0]
	}
}

// Len returns the number of values.
func (s *Spool[T]) Len() int64 { return s.length }

// Reset empties the spool.
func (s *Spool[T]) Reset() {
	s.tail, s.length = s.tail[:0], 0
	_ = s.blocks.Close() // it cannot fail, and the blocks can be added to again
}

// All yields the values in order. The spool must not change meanwhile.
func (s *Spool[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) { s.each(yield) }
}

func (s *Spool[T]) each(yield func(T) bool) {
	buffer, more := s.buffer, true
	s.buffer = nil // a loop inside this one needs its own
	for i := 0; i < s.blocks.Len() && more; i++ {
		block, err := s.blocks.Block(i, &buffer)
		s.check(err)
		more = s.yieldBlock(block, yield)
	}
	s.buffer = buffer
	if more {
		s.yieldBlock(s.tail, yield)
	}
}

func (s *Spool[T]) yieldBlock(block []byte, yield func(T) bool) bool {
	for len(block) > 0 {
		var value T
		end := 4 + binary.LittleEndian.Uint32(block)
		s.codec.Decode(&value, block[4:end])
		if !yield(value) {
			return false
		}
		block = block[end:]
	}
	return true
}

// check ends the task for an error, or if the job has ended.
func (s *Spool[T]) check(err error) {
	if err = cmp.Or(err, s.task.Err()); err != nil {
		panic(parallel.Stop{Err: err})
	}
}
