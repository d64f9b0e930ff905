package offload

import (
	"bytes"
	"cmp"

	"golang.org/x/sys/cpu"

	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// Grams is the wordcount.Device of a counter.
type Grams struct {
	*Counter
	// MinCount and Top let it leave out rare n-grams, as dictionary.Query says.
	MinCount uint64
	Top      int64
	// ByMatrix has Count make the cells of the word × document matrix, and sum its rows.
	ByMatrix bool
}

// Sketching places n-grams in a sketch of 2^bits cells as the CPU does.
func Sketching(g wordcount.Grams, bits int) dictionary.Sketching {
	return dictionary.Sketching{Length: g.Lengths.Shortest(), Bits: bits, Hash: numbers.Hash}
}

func (d Grams) query(g wordcount.Grams) dictionary.Query {
	q := dictionary.Query{Shortest: g.Lengths.Shortest(), Longest: g.Lengths.Longest(), MinCount: d.MinCount, Top: d.Top}
	if g.Filter != nil {
		bits, passing := g.Filter.Cells()
		q.Passing, q.Sketching = passing, Sketching(g, bits)
	}
	return q
}

// Count makes the records of wordcount.Count.
func (d Grams) Count(g wordcount.Grams) wordcount.MapperMaker {
	pass := Pass{Grams: g}
	if d.ByMatrix {
		pass.Keeps = dictionary.Documents
	} else if g.Lengths.Longest() > 1 {
		pass.Keeps = dictionary.Order
	}
	pass.Take = func(text *dictionary.Text, runs *Runs) error {
		add := func(worker int, r *dictionary.Record) {
			w := &runs.Workers[worker]
			w.Value = wordcount.AppendAmount(w.Value[:0], r.Count)
			w.Run.Add(r.Text, w.Value)
			w.cells += int64(r.Documents)
		}
		if pass.Keeps == dictionary.Counts {
			return cmp.Or(text.Words(add), runs.End())
		}
		return text.Grams(d.query(g), add, runs.End)
	}
	return d.Mappers(pass)
}

// CountByLabel makes the records of wordcount.CountByLabel, unless it asks for the sizes of documents.
func (d Grams) CountByLabel(g wordcount.Grams, labelling wordcount.Labelling) wordcount.MapperMaker {
	if labelling.MeasuresDocuments() {
		d.job.LogOnce().Warn().Msg("a pass that measures documents has no GPU path; running it on the CPU")
		return nil
	}
	return d.Mappers(Pass{
		Grams: g, Keeps: dictionary.Documents, Labelling: labelling,
		Take: func(text *dictionary.Text, runs *Runs) error {
			writers := make([]labelWriter, len(runs.Workers))
			for worker := range writers {
				writers[worker] = labelWriter{Worker: &runs.Workers[worker], labelling: labelling}
			}
			add := func(worker int, r *dictionary.Record) { writers[worker].add(r, text.Label(r)) }
			return text.Grams(d.query(g), add, func() error {
				for worker := range writers {
					writers[worker].endWord()
				}
				return runs.End()
			})
		},
	})
}

// labelWriter writes one worker's records of wordcount.CountByLabel.
type labelWriter struct {
	*Worker
	labelling wordcount.Labelling
	word      []byte
	wordSize  int // in Key
	total     uint64
	_         cpu.CacheLinePad
}

func (w *labelWriter) add(r *dictionary.Record, label []byte) {
	if !bytes.Equal(r.Text, w.word) {
		w.endWord()
		w.word, w.Key = append(w.word, r.Text...), codec.AppendText(w.Key[:0], r.Text)
		w.wordSize = len(w.Key)
	}
	w.total += r.Count
	w.Key, w.Value = append(w.Key[:w.wordSize], label...), wordcount.AppendAmount(w.Value[:0], r.Count)
	if w.labelling.Documents {
		w.Value = wordcount.AppendAmount(w.Value, r.Documents)
	}
	w.Run.Add(w.Key, w.Value)
}

func (w *labelWriter) endWord() {
	if w.labelling.Totals && w.total > 0 {
		w.Totals.Add(w.Key[:w.wordSize], wordcount.AppendAmount(w.Value[:0], w.total))
	}
	w.word, w.total = w.word[:0], 0
}
