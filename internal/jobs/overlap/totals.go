package overlap

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/output"
)

// byItem brings together the row of each item, which is numbered through the whole test set.
//
//	key                value
//	item | nameKind    its distinct runs, its name
//	item | totalKind   a total: runs found, documents, and the ID and name of the first, if any
var byItem = engine.Order{Group: func([]byte) int { return 8 }, Combine: combineItems}

const (
	nameKind = iota
	totalKind
)

// countsSize is the length of the two numbers with which a total starts.
const countsSize = 16

func appendCounts(total []byte, found, documents uint64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(total, found), documents)
}

func countsOf(total []byte) (found, documents uint64) {
	return binary.BigEndian.Uint64(total), binary.BigEndian.Uint64(total[8:])
}

func addTotals(kept, more []byte) []byte {
	found, documents := countsOf(kept)
	moreFound, moreDocuments := countsOf(more)
	if moreDocuments > 0 && (documents == 0 || bytes.Compare(more[countsSize:], kept[countsSize:]) < 0) {
		kept = append(kept[:0], more...)
	}
	appendCounts(kept[:0], found+moreFound, documents+moreDocuments)
	return kept
}

func combineItems(key, kept, more []byte) []byte {
	if key[8] == nameKind {
		return kept
	}
	return addTotals(kept, more)
}

func (p *portion) appendKey(key []byte, item uint32, kind byte) []byte {
	return append(binary.BigEndian.AppendUint64(key, uint64(p.before)+uint64(item)), kind)
}

// itemMapper emits the names, in one split.
type itemMapper struct {
	*index
	task *engine.Task
}

func (m itemMapper) Map(int) error {
	out := m.task.NewRun()
	defer out.Close()
	var key, value []byte
	for i, item := range m.items {
		key = m.appendKey(key[:0], uint32(i), nameKind)
		value = append(binary.BigEndian.AppendUint32(value[:0], item.runs), m.name(i)...)
		out.Add(key, value)
	}
	return nil
}

func (itemMapper) Flush() error { return nil }
func (itemMapper) Close()       {}

// emitTotals hands each hit to the items that it concerns.
func (x *index) emitTotals(t *engine.Task, in *engine.Records) error {
	r := reducer{index: x, task: t, concerned: newMarks(t.Memory(), len(x.items))}
	defer r.concerned.close()
	for in.NextGroup() && t.Err() == nil {
		switch key := in.Key(); key[0] {
		case runsHit:
			r.countRuns(64*binary.BigEndian.Uint32(key[1:]), binary.BigEndian.Uint64(in.Value()))
		case itemHit:
			r.emit(binary.BigEndian.Uint32(key[1:]), in.Value())
		case crowdsHit:
			for sets := key[5:]; len(sets) > 0; sets = sets[4:] {
				r.concern(binary.BigEndian.Uint32(sets))
			}
			r.emitToConcerned(in.Value())
		case pieceHit:
			r.total = append(r.total[:0], in.Value()...)
			for in.NextInGroup() {
				r.concern(binary.BigEndian.Uint32(in.Key()[len(in.Group()):]))
			}
			r.emitToConcerned(r.total)
		}
	}
	return nil
}

type reducer struct {
	*index
	task       *engine.Task
	concerned  marks // items
	key, total []byte
}

// countRuns takes a bit for each run from first on.
func (r *reducer) countRuns(first uint32, found uint64) {
	nextSet := func() uint32 { return r.setOf[first+uint32(bits.TrailingZeros64(found))] }
	for found != 0 {
		set, count := nextSet(), uint64(0)
		for ; found != 0 && nextSet() == set; found &= found - 1 {
			count++
		}
		r.total = appendCounts(r.total[:0], count, 0)
		for item := range r.members(set) {
			r.emit(item, r.total)
		}
	}
}

func (r *reducer) concern(set uint32) {
	for item := range r.members(set) {
		r.concerned.add(item)
	}
}

func (r *reducer) emitToConcerned(total []byte) {
	for _, item := range r.concerned.list {
		r.emit(item, total)
	}
	r.concerned.clear()
}

func (r *reducer) emit(item uint32, total []byte) {
	r.key = r.appendKey(r.key[:0], item, totalKind)
	r.task.Emit(r.key, total)
}

var schema = output.Schema{Header: true, Columns: []output.Column{
	{Name: "item", Type: output.Text}, {Name: "ngrams", Type: output.Int}, {Name: "found", Type: output.Int},
	{Name: "share", Type: output.Float}, {Name: "documents", Type: output.Int}, {Name: "first", Type: output.Text},
}}

func writeRows(t *engine.Task, in *engine.Records, out *output.Rows) error {
	var items, itemsFound int64
	for ; in.NextGroup() && in.NextInGroup(); items++ {
		runs := binary.BigEndian.Uint32(in.Value())
		out.Text(in.Value()[4:])
		out.Int(int64(runs))
		if in.NextInGroup() {
			found, documents := countsOf(in.Value())
			_, first := input.CutID(in.Value()[countsSize:])
			out.Int(int64(found))
			out.Float(float64(found) / float64(runs))
			out.Int(int64(documents))
			out.Text(first)
			itemsFound++
		} else {
			out.Int(0)
			out.Float(0)
			out.Int(0)
			out.Null()
		}
		out.EndRow()
	}
	t.Count(itemsCounter, items)
	t.Count(itemsFoundCounter, itemsFound)
	return nil
}
