package cooccur

import (
	"slices"
	"sync"

	"github.com/rankfold/rankfold/internal/engine"
)

const (
	// batchBytesPerToken counts the token and its place in the index.
	batchBytesPerToken = 8
	largestBatch       = 32 << 20
	// bucketCells is about how many cells the auto method puts in one record, so
	// that ranks and threads can share the row of a frequent word.
	bucketCells = 1024
)

// stripeMethod adds up each row of a batch in a tally, and hands the engine its
// buckets as a sorted run.
type stripeMethod struct {
	*matrixJob
	mutex sync.Mutex
	spare []*tally
}

func (m *matrixJob) tallySize() int64 {
	return int64(m.vocabulary.size()) * (tallyBytesPerWord + indexBytesPerWord)
}

// stripeMemory returns what a thread needs: a tally, and as much again for a
// batch or for the combiner's tally.
func (m *matrixJob) stripeMemory() int64 { return 2 * m.tallySize() }

func (m *stripeMethod) takeTally() *tally {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.spare) == 0 {
		return newTally(m.job.Memory(), m.vocabulary.size())
	}
	last := m.spare[len(m.spare)-1]
	m.spare = m.spare[:len(m.spare)-1]
	return last
}

func (m *stripeMethod) putTally(t *tally) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.spare = append(m.spare, t)
}

func (m *stripeMethod) close() {
	for _, t := range m.spare {
		t.close()
	}
}

// bucketWidth returns how many columns of a row go in one record.
func (m *stripeMethod) bucketWidth(left uint32) uint32 {
	columns, buckets := uint64(m.vocabulary.size()), uint64(max(m.Buckets, 1))
	if m.Method == Auto && m.Buckets == 0 {
		mostCells := min(min(m.vocabulary.entries[left].count, columns)*2*uint64(m.window.reach), columns)
		buckets = mostCells/bucketCells + 1
	}
	return uint32((columns-1)/buckets + 1)
}

// isWhole reports whether a row is one record, which then gives its own sum.
func (m *stripeMethod) isWhole(left uint32) bool {
	return int(m.bucketWidth(left)) == m.vocabulary.size()
}

func (m *stripeMethod) order() engine.Order { return engine.Order{Combine: m.combine, ByBytes: true} }

func (m *stripeMethod) combine(key, total, value []byte) []byte {
	if isRowKey(key) {
		return addAmounts(key, total, value)
	}
	total, due := joinStripes(total, value)
	if due {
		sums := m.takeTally()
		defer m.putTally(sums)
		sums.addStripe(total)
		total = sums.appendPiece(total[:0], sums.sorted())
	}
	return total
}

func (m *stripeMethod) newCounter(t *engine.Task) counter {
	batchSize := min((t.Memory().Available()-m.tallySize())/batchBytesPerToken, largestBatch)
	var key, value []byte
	return counter{int(batchSize), func(tokens []uint32) error {
		sums, run := m.takeTally(), t.NewRun()
		defer run.Close()
		defer m.putTally(sums)
		return m.window.eachRow(tokens, sums, func(left uint32) error {
			columns, width := sums.sorted(), m.bucketWidth(left)
			if m.Measure == Relative && !m.isWhole(left) {
				key, value = appendRowKey(key[:0], left), appendAmount(value[:0], sums.total(columns))
				run.Add(key, value)
			}
			for len(columns) > 0 {
				first := columns[0] - columns[0]%width
				cells, _ := slices.BinarySearch(columns, first+width)
				key, value = appendCellKey(key[:0], left, first), sums.appendPiece(value[:0], columns[:cells])
				run.Add(key, value)
				columns = columns[cells:]
			}
			return t.Err()
		})
	}}
}

func (m *stripeMethod) read(in *engine.Records, out *cellWriter) {
	sums := m.takeTally()
	defer m.putTally(sums)
	for in.Next() {
		if isRowKey(in.Key()) {
			sum, _ := readAmount(in.Value())
			out.rowSum = sum.float()
			continue
		}
		sums.addStripe(in.Value())
		left, columns := leftOf(in.Key()), sums.sorted()
		if m.Measure == Relative && m.isWhole(left) {
			out.rowSum = sums.total(columns).float()
		}
		for _, right := range columns {
			out.write(left, right, sums.take(right))
		}
	}
}
