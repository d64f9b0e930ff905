package cooccur

import (
	"github.com/rankfold/rankfold/internal/engine"
)

// mapBatches makes a pass over the input that gives it to counters as batches.
func (m *matrixJob) mapBatches(
	stage engine.StageID, order engine.Order, newCounter func(*engine.Task) counter,
) *engine.Dataset {
	return m.job.Map(stage, m.plan, order, func(t *engine.Task) (engine.Mapper, error) {
		counter := newCounter(t)
		b := newBatch(m.window, t.Memory(), counter.batchSize, counter.count)
		if m.Baskets {
			return batchMapper{m.newBasketReader(t, m.basketAdder(b)), b}, nil
		}
		return batchMapper{m.newTextScanner(t, b), b}, nil
	})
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

func (m *matrixJob) basketAdder(b *batch) func(items [][]byte) error {
	return func(items [][]byte) error {
		defer b.endContext()
		for _, item := range items {
			if id, kept := m.vocabulary.kept(item); kept {
				if err := b.add(id); err != nil {
					return err
				}
			}
		}
		return nil
	}
}
