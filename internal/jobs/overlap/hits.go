package overlap

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words/numbers"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// byHit orders what the inputs hold of a portion. The numbers in keys have four bytes.
//
//	key                      value
//	runsHit | run ÷ 64       a bit for each of those runs that is found
//	itemHit | item           a total of documents that hold its runs, but none of its crowds'
//	crowdsHit | n | n sets   a total of the documents that hit just those crowds
//	pieceHit | ID | set      a total of one, for a document that is cut between splits
//	droppedHit | ID
var byHit = engine.Order{Group: hitGroup, Combine: combineHits}

const (
	runsHit = iota
	itemHit
	crowdsHit
	pieceHit
	droppedHit
)

func hitGroup(key []byte) int {
	if key[0] == pieceHit {
		return len(key) - 4
	}
	return len(key)
}

func combineHits(key, kept, more []byte) []byte {
	switch key[0] {
	case runsHit:
		binary.BigEndian.PutUint64(kept, binary.BigEndian.Uint64(kept)|binary.BigEndian.Uint64(more))
	case itemHit, crowdsHit:
		return addTotals(kept, more)
	}
	return kept
}

type hitMapper struct {
	*searcher
	task    *engine.Task
	scanner *numbers.Scanner
	cleans  bool

	document *input.Document
	borrowed int   // words past the end of the split
	hitSets  marks // in the document
	hitItems marks

	lastID    []byte // of the last document with a hit
	namedSets marks  // that an earlier document has hit, since the last Flush

	hitRuns          []uint64 // a bit for each, since the last Flush
	crowdsOfDocument []uint32
	key, value       []byte
}

func newHitMapper(t *engine.Task, x *index, plan *input.Plan, o options) *hitMapper {
	m := &hitMapper{
		searcher: newSearcher(x), task: t, cleans: o.clean.IsSet(),
		hitSets: newMarks(t.Memory(), len(x.sets)), hitItems: newMarks(t.Memory(), len(x.items)),
		namedSets: newMarks(t.Memory(), len(x.sets)), hitRuns: memory.Alloc[uint64](t.Memory(), len(x.words)/64+1),
	}
	m.scanner = numbers.NewScanner(numbers.Text{Plan: plan, Rule: o.words, Context: segment.Document}, t, numbers.Sink{
		Number: m.number, Begin: m.beginDocument, Add: m.addWords, Borrow: m.borrow,
		WantsMore: func() bool { return m.borrowed < x.full.length-1 },
	})
	return m
}

func (m *hitMapper) Map(split int) error { return m.scanner.Scan(split) }

func (m *hitMapper) number(word []byte) (number uint32, kept bool) {
	if number, found := m.lexicon.Find(word); found {
		return number, true
	}
	return foreign, true
}

func (m *hitMapper) beginDocument(document *input.Document) (wanted bool) {
	m.document, m.borrowed = document, 0
	m.begin()
	return true
}

// borrow may find a short run that the next split finds too, which changes nothing.
func (m *hitMapper) borrow(word uint32) error {
	m.borrowed++
	return m.addWords([]uint32{word})
}

func (m *hitMapper) addWords(words []uint32) error {
	ends := len(words) > 0 && words[len(words)-1] == numbers.Break
	if ends {
		words = words[:len(words)-1]
	}
	for _, run := range m.search(words) {
		m.hitRuns[run/64] |= 1 << (run % 64)
		m.hitSets.add(m.setOf[run])
	}
	if ends && len(m.hitSets.list) > 0 {
		m.emitDocument()
		m.hitSets.clear()
	}
	return nil
}

func (m *hitMapper) emitDocument() {
	id, sets := m.document.ID, m.hitSets.list
	if m.cleans && slices.ContainsFunc(sets, func(set uint32) bool { return m.sets[set].removes }) {
		m.task.EmitRare(id.Append(append(m.key[:0], droppedHit)), nil)
	}
	isWhole := m.document.First && m.document.Last
	if m.value = id.Append(appendCounts(m.value[:0], 0, 1)); m.mayBeFirst(m.value[countsSize:], sets) || !isWhole {
		m.value = append(m.value, m.document.Name()...)
	}
	if isWhole {
		m.emitWhole(sets)
		return
	}
	for _, set := range sets {
		m.key = binary.BigEndian.AppendUint32(id.Append(append(m.key[:0], pieceHit)), set)
		m.task.Emit(m.key, m.value)
	}
}

// mayBeFirst spares most documents their name, which can cost a second reading of their file.
func (m *hitMapper) mayBeFirst(id []byte, sets []uint32) bool {
	if bytes.Compare(id, m.lastID) < 0 {
		m.namedSets.clear()
	}
	m.lastID = append(m.lastID[:0], id...)
	before := len(m.namedSets.list)
	for _, set := range sets {
		m.namedSets.add(set)
	}
	return len(m.namedSets.list) > before
}

// emitWhole counts the document once for each item that it hits, by itself or in a crowd.
func (m *hitMapper) emitWhole(sets []uint32) {
	crowds := m.crowdsOfDocument[:0]
	for _, set := range sets {
		if m.isCrowd(set) {
			crowds = append(crowds, set)
			continue
		}
		for item := range m.members(set) {
			m.hitItems.add(item)
		}
	}
	if m.crowdsOfDocument = crowds; len(crowds) > 0 {
		slices.Sort(crowds)
		m.emit(crowdsHit, uint32(len(crowds)), crowds...)
	}
	for _, item := range m.hitItems.list {
		if !m.isInAny(item, crowds) {
			m.emit(itemHit, item)
		}
	}
	m.hitItems.clear()
}

func (m *hitMapper) emit(kind byte, first uint32, more ...uint32) {
	m.key = binary.BigEndian.AppendUint32(append(m.key[:0], kind), first)
	for _, number := range more {
		m.key = binary.BigEndian.AppendUint32(m.key, number)
	}
	m.task.Emit(m.key, m.value)
}

func (m *hitMapper) Flush() error {
	for cell, bits := range m.hitRuns {
		if bits != 0 {
			m.value = binary.BigEndian.AppendUint64(m.value[:0], bits)
			m.emit(runsHit, uint32(cell))
		}
	}
	clear(m.hitRuns)
	m.namedSets.clear()
	m.scanner.Report(m.task)
	return nil
}

func (m *hitMapper) Close() {
	m.scanner.Close()
	m.hitSets.close()
	m.hitItems.close()
	m.namedSets.close()
	memory.Free(m.task.Memory(), m.hitRuns)
}

// byDocument orders the IDs of the documents that --clean leaves out.
var byDocument = engine.Order{Combine: keepOne}

func emitDropped(t *engine.Task, in *engine.Records) error {
	for in.Next() {
		if in.Key()[0] == droppedHit {
			t.EmitRare(in.Key()[1:], nil)
		}
	}
	return nil
}
