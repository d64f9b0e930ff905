package cooccur

import (
	"math"

	"golang.org/x/sys/cpu"

	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words/ngram"
)

// spared returns how much of the CPU's work on that many bytes of prose a GPU takes over.
func spared(bytes float64) offload.Work {
	const bytesPerSecond = 34e6
	return offload.Work(bytes / bytesPerSecond)
}

// withGPU calls run with the GPU that was asked for, if the options can use it.
func (m *matrixJob) withGPU(run func() error) error {
	if what := m.beyondGPU(); what != "" {
		m.GPU = m.GPU.Decline(m.job, what)
	}
	work := func() offload.Work { return spared(float64(offload.TextBytes(m.plan))) }
	return m.GPU.Count(m.job, work, func(counter *offload.Counter) error {
		m.counter = counter
		return run()
	})
}

// beyondGPU names the option that the device cannot serve, if there is one.
func (m *matrixJob) beyondGPU() string {
	switch w := m.window; {
	case m.Baskets:
		return "--baskets"
	case len(m.Nodes) > 0:
		return "--node"
	case w.reach > dictionary.MostBorrowed:
		return "a --window of 0 or over 99"
	case w.within[w.reach].High > 0 || w.within[w.reach].Low > math.MaxUint32:
		return "--weight harmonic with a --window over 22"
	}
	return offload.BeyondCounter(m.Rule, m.window.reach+1)
}

// device is what counts the words of the first pass, if not the CPU.
func (m *matrixJob) device() wordcount.Device {
	if m.counter == nil {
		return nil
	}
	return offload.Grams{Counter: m.counter}
}

// onGPU returns the mappers of a pass over the pairs, or nil if this rank has no GPU.
func (m *matrixJob) onGPU(take func(*dictionary.Text, dictionary.Pairing, *offload.Runs) error) wordcount.MapperMaker {
	if m.counter == nil {
		return nil
	}
	pairing := dictionary.Pairing{Ordered: m.Ordered, IDs: m.vocabulary.size(), ID: func(word []byte) uint32 {
		id, _ := m.vocabulary.find(word)
		return id
	}}
	for _, weight := range m.window.weights {
		pairing.Weights = append(pairing.Weights, uint32(weight))
	}
	return m.counter.Mappers(offload.Pass{
		Grams: wordcount.Grams{Text: m.text(), Lengths: ngram.Between(1, m.window.reach+1)},
		Keeps: dictionary.Order, IsRepeat: true,
		IsKept: func(word []byte) bool {
			_, kept := m.vocabulary.kept(word)
			return kept
		},
		Take: func(text *dictionary.Text, runs *offload.Runs) error { return take(text, pairing, runs) },
	})
}

// marginalsOnGPU makes the records of newMarginalCounter.
func (m *matrixJob) marginalsOnGPU() wordcount.MapperMaker {
	return m.onGPU(func(text *dictionary.Text, pairing dictionary.Pairing, runs *offload.Runs) error {
		return text.Marginals(pairing, func(worker int, first uint32, sums []dictionary.Marginal) {
			w := &runs.Workers[worker]
			for k, sum := range sums {
				row, column := amount{Low: sum.AsEarlier}, amount{Low: sum.AsLater}
				if !m.Ordered {
					row = row.Plus(column)
					column = row
				}
				if sum != (dictionary.Marginal{}) {
					w.Key, w.Value = appendRowKey(w.Key[:0], first+uint32(k)), appendAmount(appendAmount(w.Value[:0], row), column)
					w.Run.Add(w.Key, w.Value)
				}
			}
		}, runs.End)
	})
}

// cellsOnGPU makes the records of a method.
func (m *matrixJob) cellsOnGPU(by method) wordcount.MapperMaker {
	return m.onGPU(func(text *dictionary.Text, pairing dictionary.Pairing, runs *offload.Runs) error {
		writers := make([]*rowWriter, len(runs.Workers))
		for worker := range writers {
			writers[worker] = &rowWriter{Worker: &runs.Workers[worker], method: by, sumsRows: m.Measure == Relative}
		}
		return text.Pairs(pairing, func(worker int, cells []dictionary.Cell) { writers[worker].add(cells) }, runs.End)
	})
}

// rowWriter writes one worker's cells. A row may come in parts, whose records the engine combines.
type rowWriter struct {
	*offload.Worker
	method   method
	sumsRows bool
	bucket   []stripeCell
	_        cpu.CacheLinePad
}

func (w *rowWriter) add(cells []dictionary.Cell) {
	stripes, byStripes := w.method.(stripeMethod)
	for len(cells) > 0 {
		left, size, sum := cells[0].Left, 0, uint64(0)
		for ; size < len(cells) && cells[size].Left == left; size++ {
			sum += cells[size].Sum
		}
		if w.sumsRows && (!byStripes || !stripes.isWhole(left)) {
			w.Key, w.Value = appendRowKey(w.Key[:0], left), appendAmount(w.Value[:0], amount{Low: sum})
			w.Totals.Add(w.Key, w.Value)
		}
		if byStripes {
			w.addStripes(cells[:size], stripes.bucketWidth(left))
		} else {
			w.addPairs(cells[:size])
		}
		cells = cells[size:]
	}
}

func (w *rowWriter) addPairs(row []dictionary.Cell) {
	for _, c := range row {
		w.Key, w.Value = appendCellKey(w.Key[:0], c.Left, c.Right), appendAmount(w.Value[:0], amount{Low: c.Sum})
		w.Run.Add(w.Key, w.Value)
	}
}

func (w *rowWriter) addStripes(row []dictionary.Cell, width uint32) {
	bucket := w.bucket
	for ; len(row) > 0; row = row[len(bucket):] {
		first := row[0].Right - row[0].Right%width
		bucket = bucket[:0]
		for _, c := range row {
			if c.Right-first >= width {
				break
			}
			bucket = append(bucket, stripeCell{c.Right, amount{Low: c.Sum}})
		}
		w.Key, w.Value = appendCellKey(w.Key[:0], row[0].Left, first), appendCellList(w.Value[:0], bucket)
		w.Run.Add(w.Key, w.Value)
	}
	w.bucket = bucket
}
