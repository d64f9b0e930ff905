package find

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

type tally struct {
	count                   uint64
	documents, lastDocument uint32
}

// bytesPerTally includes its place among the used ones.
const bytesPerTally = 16 + 4

// tallies count each phrase since they were last drained.
type tallies struct {
	*mapper
	byPhrase []tally
	used     []uint32
	begun    uint32 // documents

	key, value []byte
}

func newTallies(m *mapper) tallies {
	budget, phrases := m.task.Memory(), m.phrases.Len()
	return tallies{mapper: m, byPhrase: memory.Alloc[tally](budget, phrases), used: memory.Alloc[uint32](budget, phrases)[:0]}
}

func (t *tallies) count(matches []phrase.Match) {
	for _, match := range matches {
		held := &t.byPhrase[match.Phrase]
		if held.count == 0 {
			t.used = append(t.used, match.Phrase)
		}
		documents := held.documents
		if held.lastDocument != t.begun {
			documents++
		}
		*held = tally{held.count + 1, documents, t.begun}
	}
}

// drain emits the counts under keys with a document, or else with their numbers of documents.
func (t *tallies) drain(kind byte, group, document []byte) {
	for _, phrase := range t.used {
		held := t.byPhrase[phrase]
		if len(document) > 0 {
			held.documents = 0
		}
		t.emit(kind, group, phrase+1, document, amounts{held.count, uint64(held.documents)})
		t.byPhrase[phrase] = tally{}
	}
	t.used, t.begun = t.used[:0], 0
}

func (t *tallies) emit(kind byte, group []byte, row uint32, document []byte, a amounts) {
	t.key = append(append(t.key[:0], kind), group...)
	t.key = append(binary.BigEndian.AppendUint32(t.key, row), document...)
	t.value = wordcount.AppendAmount(t.value[:0], a.count)
	if kind == countRecord {
		t.value = wordcount.AppendAmount(t.value, a.documents)
	}
	if len(document) > 0 {
		t.task.EmitRare(t.key, t.value)
	} else {
		t.task.Emit(t.key, t.value)
	}
}

func (t *tallies) close() {
	memory.Free(t.task.Memory(), t.byPhrase)
	memory.Free(t.task.Memory(), t.used)
}

// totals makes countRecords. It holds its counts for as long as documents are whole and
// of one group, or are pieces of the same one.
type totals struct {
	tallies
	heldGroup, heldID []byte
	id                []byte
	size              amounts
}

func (t *totals) begin() {
	t.id = t.id[:0]
	if !t.document.First || !t.document.Last {
		t.id = t.document.ID.Append(t.id)
	}
	if !bytes.Equal(t.group, t.heldGroup) || !bytes.Equal(t.id, t.heldID) || t.begun == math.MaxUint32 {
		t.flush()
		t.heldGroup, t.heldID = append(t.heldGroup[:0], t.group...), append(t.heldID[:0], t.id...)
	}
	t.begun++
	if t.document.First {
		t.size.documents++
	}
}

func (t *totals) add(stretch phrase.Stretch) {
	t.size.count += uint64(stretch.Words)
	t.count(stretch.Matches)
}

func (t *totals) flush() {
	if t.begun > 0 || !t.groups.IsSet() { // which has rows even without documents
		t.emit(countRecord, t.heldGroup, 0, nil, t.size)
	}
	t.drain(countRecord, t.heldGroup, t.heldID)
	t.size = amounts{}
}

// documentCounts makes documentRecords.
type documentCounts struct {
	tallies
	label []byte
}

func (d *documentCounts) add(stretch phrase.Stretch) {
	d.count(stretch.Matches)
	if stretch.IsLast && len(d.used) > 0 {
		d.label = codec.AppendText(d.document.ID.Append(d.label[:0]), d.documentName())
		d.drain(documentRecord, d.group, d.label)
	}
}

func (*documentCounts) begin() {}
func (*documentCounts) flush() {}

// amounts are those of a phrase, or the words and documents of a group.
type amounts struct{ count, documents uint64 }

// addRecord adds a countRecord, given the document of its key.
func (a *amounts) addRecord(document, value []byte) {
	count, documents := wordcount.ReadSpread(document, value)
	a.count += count
	a.documents += documents
}

func (a amounts) perMillion(size amounts) float64 {
	return float64(a.count) * 1e6 / float64(max(size.count, 1))
}

// writeCounts gives each group a row for each phrase.
func (s *search) writeCounts(found *engine.Dataset) error {
	schema := s.schema(output.Column{Name: "count", Type: output.Int},
		output.Column{Name: "documents", Type: output.Int}, output.Column{Name: "per_million", Type: output.Float})
	return found.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for in.NextGroup() {
			if in.Group()[0] == countRecord {
				s.writeGroup(in, out)
			}
		}
		return nil
	})
}

func (s *search) writeGroup(in *engine.Records, out *output.Rows) {
	var size, total amounts
	next := 0
	writeUpTo := func(phrase int) {
		for ; next < phrase; next++ {
			s.startRow(out, in.Group()[1:], next)
			out.Int(int64(total.count))
			out.Int(int64(total.documents))
			out.Float(total.perMillion(size))
			out.EndRow()
			total = amounts{}
		}
	}
	for in.NextInGroup() {
		if _, phrase, document := s.cutCountKey(in.Key()); phrase < 0 {
			size.addRecord(document, in.Value())
		} else {
			writeUpTo(phrase)
			total.addRecord(document, in.Value())
		}
	}
	writeUpTo(s.phrases.Len())
}
