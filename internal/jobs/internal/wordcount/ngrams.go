package wordcount

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words/ngram"
	"github.com/rankfold/rankfold/internal/words/numbers"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// Grams says what is counted. By default that is all single words.
type Grams struct {
	numbers.Text
	Lengths ngram.Lengths
	// Filter, if set, leaves out most of the rare n-grams. The others' counts are exact.
	Filter *ngram.Filter
	// Wanted, if set, chooses the documents.
	Wanted func(*input.Document) bool
	// Device, if set, counts in the CPU's place.
	Device Device
}

// MapperMaker makes a thread's mapper for a stage.
type MapperMaker func(*engine.Task) (engine.Mapper, error)

// Device makes the records of Count and CountByLabel. For the latter it may give nil, which leaves it to the CPU.
type Device interface {
	Count(Grams) MapperMaker
	CountByLabel(Grams, Labelling) MapperMaker
}

// ArePlainWords reports whether contexts and documents make no difference to the count.
// A sentence can end inside what would be one word.
func (g Grams) ArePlainWords() bool {
	return g.Lengths.Longest() == 1 && g.Context != segment.Sentence && g.Context != segment.Phrase && g.Wanted == nil
}

// Count returns each word or n-gram with its amount, in the order Summed.
func Count(job *engine.Job, stage engine.StageID, g Grams) *engine.Dataset {
	if g.Device != nil {
		return job.Map(stage, g.Plan, Summed, g.Device.Count(g))
	}
	return job.Map(stage, g.Plan, Summed, func(t *engine.Task) (engine.Mapper, error) {
		if g.ArePlainWords() {
			return newWordMapper(t, g.Plan, g.Rule), nil
		}
		return ngram.NewCounter(g.Text, t, ngram.Options{
			Lengths: g.Lengths, Filter: g.Filter, Begin: g.Wanted,
			Take: func(batch *ngram.Batch) { emitCounts(t, batch) },
		}), nil
	})
}

func emitCounts(t *engine.Task, batch *ngram.Batch) {
	emit, done := emitterFor(t, batch)
	defer done()
	var value [AmountSize]byte
	batch.Each(func(gram []byte, occurrences []ngram.Occurrence) {
		emit(gram, AppendAmount(value[:0], uint64(len(occurrences))))
	})
}

// emitterFor spares a batch's records the sort, unless it does not give them in order.
func emitterFor(t *engine.Task, batch *ngram.Batch) (emit func(key, value []byte), done func()) {
	if !batch.InOrder {
		return t.Emit, func() {}
	}
	run := t.NewRun()
	return run.Add, run.Close
}
