package summary

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// mapper makes the records of readingStage.
type mapper struct {
	*options
	task       *engine.Task
	scanner    *numbers.Scanner
	vocabulary *vocabulary

	document     *input.Document
	group        []byte
	words, bytes uint64 // of the document, so far

	key, value []byte
}

func newMapper(t *engine.Task, plan *input.Plan, o *options) *mapper {
	m := &mapper{options: o, task: t, vocabulary: newVocabulary(t.Memory())}
	number := m.emitAtOnce
	if o.groups.IsSet() {
		number = m.vocabulary.number
	}
	m.scanner = numbers.NewScanner(numbers.Text{Plan: plan, Rule: o.rule}, t, numbers.Sink{
		Number: number, Begin: m.begin, Add: m.add,
		Text: func(piece []byte) { m.bytes += uint64(len(piece)) },
	})
	return m
}

func (m *mapper) Map(split int) error { return m.scanner.Scan(split) }

func (m *mapper) begin(document *input.Document) bool {
	m.document, m.words, m.bytes = document, 0, 0
	if m.groups.IsSet() {
		m.group = m.groups.AppendKey(m.group[:0], document)
	}
	return true
}

func (m *mapper) add(words []uint32) error {
	isLast := len(words) > 0 && words[len(words)-1] == numbers.Break
	if isLast {
		words = words[:len(words)-1]
	}
	m.words += uint64(len(words))
	if m.groups.IsSet() {
		m.vocabulary.add(m.group, words)
	}
	if m.vocabulary.isFull() {
		m.emitWords()
	}
	if isLast {
		m.emitDocument()
	}
	return nil
}

func (m *mapper) emitDocument() {
	bytes := m.bytes + uint64(m.document.Shortened())
	if m.document.First && m.document.Last {
		m.emitSize(appendLength(m.startSize(), m.words), 1, bytes)
	} else {
		m.emitSize(m.document.ID.Append(append(m.startSize(), ofPieces)), m.words, bytes)
	}
}

func (m *mapper) startSize() []byte { return append(codec.AppendText(m.key[:0], nil), m.group...) }

func (m *mapper) emitSize(key []byte, count, bytes uint64) {
	m.key, m.value = key, appendAmounts(m.value[:0], count, bytes)
	m.task.Emit(m.key, m.value)
}

func (m *mapper) emitWords() {
	m.vocabulary.drain(m.emitWord)
	m.scanner.Forget()
}

func (m *mapper) emitWord(word []byte, group string) {
	m.key = append(codec.AppendText(m.key[:0], word), group...)
	m.task.EmitRare(m.key, nil)
}

// emitAtOnce takes the new words when there are no groups, and so no use for numbers.
func (m *mapper) emitAtOnce(word []byte) (number uint32, kept bool) {
	m.emitWord(word, "")
	return 0, true
}

func (m *mapper) Flush() error {
	if !m.groups.IsSet() { // which has a row even without documents
		m.emitSize(appendLength(m.startSize(), 0), 0, 0)
	}
	m.emitWords()
	m.scanner.Report(m.task)
	return m.task.Err()
}

func (m *mapper) Close() {
	m.scanner.Close()
	m.vocabulary.close()
}
