package wordcount

import (
	"bytes"
	"slices"

	"github.com/rankfold/rankfold/internal/base/sparse"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/ngram"
)

// ByWord is Summed for keys that start with a word as a codec field, which is their group.
var ByWord = engine.Order{Combine: addAmounts, Group: codec.TextSize}

// Labelling says how CountByLabel keeps documents apart.
type Labelling struct {
	// Label appends a document's label, and says whether the document counts. Without
	// it, all have the empty label.
	Label func(label []byte, document *input.Document) (_ []byte, wanted bool)
	// Documents also counts the documents that hold each word, as ReadSpread reads it.
	// A label must then be empty or a codec field.
	Documents bool
	// Totals adds a record with no label, which sorts first, for each word's whole count.
	Totals bool
	// Sizes adds the empty word, which counts all of a label's n-grams of the shortest
	// length. A document without any is left out, unless that length is 1 or Documents is set.
	Sizes bool
	// Census is in place of Sizes. Its empty word counts a label's documents, and its
	// n-grams of each length.
	Census bool
	// Shares, with Documents, adds lists of each word's counts in the documents that are
	// not cut. They follow the other records of their word and label.
	Shares bool
}

// MeasuresDocuments reports whether the sizes of documents are needed.
func (l Labelling) MeasuresDocuments() bool { return l.Sizes || l.Census || l.Shares }

// CountByLabel counts each word or n-gram under each label, in the order ByWord.
//
//	key                 value
//	word | label        count
//
// With Documents, a document that one batch holds whole adds 1 to its words at once.
// Any other puts its ID in their keys, so that its pieces meet in one record:
//
//	word | label        count | documents
//	word | label | ID   count | 0
func CountByLabel(job *engine.Job, stage engine.StageID, g Grams, labelling Labelling) *engine.Dataset {
	if g.Device != nil {
		if newMapper := g.Device.CountByLabel(g, labelling); newMapper != nil {
			return job.Map(stage, g.Plan, ByWord, newMapper)
		}
	}
	return job.Map(stage, g.Plan, ByWord, func(t *engine.Task) (engine.Mapper, error) {
		m := &labelMapper{Labelling: labelling, task: t, shortest: g.Lengths.Shortest()}
		m.Counter = ngram.NewCounter(g.Text, t, ngram.Options{Lengths: g.Lengths, Filter: g.Filter, Begin: m.begin, Take: m.take})
		return m, nil
	})
}

// ReadSpread returns what a record with Labelling.Documents adds to its word, given
// what follows the label in its key.
func ReadSpread(id, value []byte) (count, documents uint64) {
	if len(id) > 0 {
		return Amount(value), 1
	}
	return Amount(value), Amount(value[AmountSize:])
}

const (
	// documentsShare is the part of a thread's memory that a batch's documents may take.
	documentsShare   = 16
	bytesPerDocument = 256 // besides its label, and with the garbage collector's slack
)

type labelMapper struct {
	*ngram.Counter
	Labelling
	task     *engine.Task
	shortest int

	documents []labelledDocument
	labels    []byte
}

type labelledDocument struct {
	label   []byte
	id      input.ID
	isWhole bool
}

func (m *labelMapper) begin(document *input.Document) (wanted bool) {
	if held := 2*len(m.labels) + len(m.documents)*bytesPerDocument; int64(held) > m.task.Memory().Limit()/documentsShare {
		_ = m.Flush() // the task keeps the error
	}
	start := len(m.labels)
	if m.Label != nil {
		labels, wanted := m.Label(m.labels, document)
		if !wanted {
			return false
		}
		m.labels = labels
	}
	label := slices.Clip(m.labels[start:])
	m.documents = append(m.documents, labelledDocument{label, document.ID, document.First && document.Last})
	return true
}

func (m *labelMapper) take(batch *ngram.Batch) {
	documents := m.documents
	m.documents, m.labels = nil, nil
	if batch.GoesOn {
		last := &documents[len(documents)-1]
		last.isWhole = false
		m.documents = append(m.documents, *last)
	}
	emit, done := emitterFor(m.task, batch)
	defer done()
	row := newRow(m.Labelling, documents, emit)
	for i := 0; m.Sizes && i < len(documents); i++ {
		if size := batch.Grams(i, m.shortest); size > 0 || m.shortest == 1 || m.Documents {
			row.add(i, size)
		}
	}
	row.write(nil)
	if m.Census {
		m.emitCensus(batch, documents)
	}
	var shares *shareWriter
	if m.Shares {
		emit, done := emitterFor(m.task, batch)
		defer done()
		shares = newShareWriter(batch, documents, m.Lengths, emit)
	}
	batch.Each(func(gram []byte, occurrences []ngram.Occurrence) {
		if shares != nil {
			shares.write(gram, occurrences)
		}
		for _, o := range occurrences {
			row.add(batch.Document(o), 1)
		}
		row.write(gram)
	})
}

// row adds up one word's counts in a batch, by the end of their key.
type row struct {
	Labelling
	emit func(key, value []byte)

	number    uint32
	documents []rowDocument
	cells     []cell     // in the order of their keys
	present   sparse.Set // the cells with a count
	used      []uint32

	key, value []byte
}

type rowDocument struct{ cell, lastRow uint32 }

type cell struct {
	count     uint64
	documents uint32
	isWhole   bool
	keyEnd    []byte
}

func newRow(labelling Labelling, documents []labelledDocument, emit func(key, value []byte)) *row {
	r := &row{Labelling: labelling, emit: emit, number: 1, documents: make([]rowDocument, len(documents))}
	keyEnds, order := make([][]byte, len(documents)), make([]int, len(documents))
	for i, d := range documents {
		keyEnds[i], order[i] = d.label, i
		if r.Documents && !d.isWhole {
			keyEnds[i] = d.id.Append(d.label)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(keyEnds[a], keyEnds[b]) })
	for _, i := range order {
		if len(r.cells) == 0 || !bytes.Equal(r.cells[len(r.cells)-1].keyEnd, keyEnds[i]) {
			r.cells = append(r.cells, cell{isWhole: documents[i].isWhole, keyEnd: keyEnds[i]})
		}
		r.documents[i].cell = uint32(len(r.cells) - 1)
	}
	r.present = sparse.NewSet(len(r.cells))
	return r
}

func (r *row) add(document int, n uint64) {
	d := &r.documents[document]
	c := &r.cells[d.cell]
	c.count += n
	if d.lastRow == r.number {
		return
	}
	d.lastRow = r.number
	r.present.Add(d.cell)
	c.documents++
}

// write emits the counts so far under a word, and starts the next row.
func (r *row) write(word []byte) {
	r.key = codec.AppendText(r.key[:0], word)
	wordSize := len(r.key)
	r.used = r.present.Drain(r.used[:0])
	if r.Totals && len(r.used) > 0 {
		var total uint64
		for _, i := range r.used {
			total += r.cells[i].count
		}
		r.value = AppendAmount(r.value[:0], total)
		r.emit(r.key, r.value)
	}
	for _, i := range r.used {
		c := &r.cells[i]
		r.key, r.value = append(r.key[:wordSize], c.keyEnd...), AppendAmount(r.value[:0], c.count)
		if r.Documents {
			if !c.isWhole {
				c.documents = 0
			}
			r.value = AppendAmount(r.value, uint64(c.documents))
		}
		r.emit(r.key, r.value)
		c.count, c.documents = 0, 0
	}
	r.number++
}
