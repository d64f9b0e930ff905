package mapreduce

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/sortpartition"
)

// Spool is a list that moves to disk when it grows large. A reducer can keep one
// side of a join in it, and read that again for each record of the other. A
// failure of the disk ends the job.
type Spool[T any] struct {
	task   *Task
	codec  *codec.Codec[T]
	length int64
	limit  int

	tail   []byte // each value has its length in front, in four bytes
	file   sortpartition.SpillFile
	blocks []int // the sizes of the earlier tails, which are in the file
	size   int64
	block  []byte
}

// NewSpool returns an empty spool that lasts as long as the task. T must have a
// built-in encoding.
func NewSpool[T any](task *Task) *Spool[T] {
	values, err := codec.ForValues[T]()
	if err != nil {
		panic(parallel.Stop{Err: fmt.Errorf("cannot spool %v: %w", reflect.TypeFor[T](), err)})
	}
	s := &Spool[T]{task: task, codec: values, limit: int(min(task.engine.Memory().Limit()/16, 8<<20))}
	task.hooks = slices.Insert(task.hooks, 0, s.close) // after any hook that reads it
	return s
}

// Add appends a copy of value.
func (s *Spool[T]) Add(value T) {
	start := len(s.tail)
	s.tail = s.codec.Append(append(s.tail, 0, 0, 0, 0), &value)
	binary.LittleEndian.PutUint32(s.tail[start:], uint32(len(s.tail)-start-4))
	if s.length++; len(s.tail) > s.limit {
		s.spill()
	}
}

// Len returns the number of values.
func (s *Spool[T]) Len() int64 { return s.length }

// Reset empties the spool.
func (s *Spool[T]) Reset() { s.tail, s.blocks, s.length, s.size = s.tail[:0], s.blocks[:0], 0, 0 }

// All yields the values in order. The spool must not change meanwhile.
func (s *Spool[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) { s.each(yield) }
}

func (s *Spool[T]) each(yield func(T) bool) {
	block := s.block
	s.block = nil // a loop inside this one needs its own
	offset, more := int64(0), true
	for i := 0; i < len(s.blocks) && more; i++ {
		block = slices.Grow(block[:0], s.blocks[i])[:s.blocks[i]]
		_, err := s.file.ReadAt(block, offset)
		s.check("read from", err)
		offset += int64(len(block))
		more = s.yieldBlock(block, yield)
	}
	if s.block = block; more {
		s.yieldBlock(s.tail, yield)
	}
}

func (s *Spool[T]) yieldBlock(block []byte, yield func(T) bool) bool {
	for len(block) > 0 {
		var value T
		end := 4 + binary.LittleEndian.Uint32(block)
		if s.codec.Decode(&value, block[4:end]); !yield(value) {
			return false
		}
		block = block[end:]
	}
	return true
}

func (s *Spool[T]) spill() {
	if s.file == nil {
		file, err := s.task.job.NewSpillFile()
		s.check("spill to", err)
		s.file = file
	}
	_, err := s.file.WriteAt(s.tail, s.size)
	s.check("spill to", err)
	s.blocks, s.size, s.tail = append(s.blocks, len(s.tail)), s.size+int64(len(s.tail)), s.tail[:0]
}

func (s *Spool[T]) check(verb string, err error) {
	if err != nil {
		err = fmt.Errorf("%w; name another folder with --tmp", fault.File(verb, s.task.job.Tmp(), err))
	}
	if err = cmp.Or(err, s.task.engine.Err()); err != nil {
		panic(parallel.Stop{Err: err})
	}
}

func (s *Spool[T]) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
