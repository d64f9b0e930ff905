package cooccur

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
)

// mapBatches makes a pass over the input that gives it to counters as batches, unless a GPU makes it.
func (m *matrixJob) mapBatches(
	stage engine.StageID, order engine.Order, newCounter func(*engine.Task) counter, onGPU wordcount.MapperMaker,
) *engine.Dataset {
	if onGPU != nil {
		return m.job.Map(stage, m.plan, order, onGPU)
	}
	return m.job.Map(stage, m.plan, order, func(t *engine.Task) (engine.Mapper, error) {
		mapper := batchMapper{batch: newBatch(m.window, t.Memory(), firstBatch, nil)}
		by := numbering{m.vocabulary.kept, func() error { return nil }}
		if m.Baskets {
			mapper.scanner = m.newBasketReader(t, basketAdder(mapper.batch, by))
		} else {
			scanner := m.newTextScanner(t, mapper.batch, by)
			scanner.Preload(m.vocabulary.size(), m.vocabulary.keptWords)
			mapper.scanner = scanner
		}
		counter := newCounter(t) // last, since its batches take the memory that is left
		mapper.batch.limit, mapper.batch.count = counter.batchSize, counter.count
		return mapper, nil
	})
}

// numbering says which numbers a batch's words get.
type numbering struct {
	number func(word []byte) (id uint32, kept bool)
	// added comes when all the numbers so far are in the batch, so that they may be changed.
	added func() error
}

// batchMapper has a scanner fill a batch.
type batchMapper struct {
	scanner interface {
		Scan(split int) error
		Close()
	}
	batch *batch
}

func (m batchMapper) Map(split int) error { return m.scanner.Scan(split) }
func (m batchMapper) Flush() error        { return m.batch.flush() }

func (m batchMapper) Close() {
	m.scanner.Close()
	m.batch.close()
}

func basketAdder(b *batch, by numbering) func(items [][]byte) error {
	return func(items [][]byte) error {
		for _, item := range items {
			if id, kept := by.number(item); kept {
				if err := b.add(id); err != nil {
					return err
				}
			}
		}
		b.endContext()
		return by.added()
	}
}
