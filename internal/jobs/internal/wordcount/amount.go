package wordcount

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
)

// AmountSize is the length of an amount.
const AmountSize = 8

// Summed is the order of records whose values are rows of amounts, which are
// added up column by column.
var Summed = engine.Order{Combine: addAmounts}

// AppendAmount adds an amount to a value.
func AppendAmount(value []byte, n uint64) []byte { return binary.LittleEndian.AppendUint64(value, n) }

// Amount returns the first amount of a value.
func Amount(value []byte) uint64 { return binary.LittleEndian.Uint64(value) }

func addAmounts(_, total, value []byte) []byte {
	for at := 0; at < len(total); at += AmountSize {
		binary.LittleEndian.PutUint64(total[at:], Amount(total[at:])+Amount(value[at:]))
	}
	return total
}

// Emitter returns a function that emits a word's count. A counter has already brought
// nearly all equal words together, so Task.Emit would hash them again for nothing.
func Emitter(t *engine.Task) func(word []byte, n uint64) {
	var value []byte
	return func(word []byte, n uint64) {
		value = AppendAmount(value[:0], n)
		t.EmitRare(word, value)
	}
}

// countSink is the tokens.Sink of a task.
type countSink struct {
	emit  func(word []byte, n uint64)
	run   *engine.RunWriter
	value [AmountSize]byte
}

func (s *countSink) Add(word []byte, n uint64) { s.emit(word, n) }

func (s *countSink) AddToRun(word []byte, n uint64) { s.run.Add(word, AppendAmount(s.value[:0], n)) }

func (s *countSink) EndRun() { s.run.Close() }
