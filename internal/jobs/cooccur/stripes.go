package cooccur

import "github.com/rankfold/rankfold/internal/engine"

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
type stripeMethod struct{ *matrixJob }

func (m *matrixJob) tallySize() int64 {
	return int64(m.vocabulary.size()) * (tallyBytesPerWord + indexBytesPerWord)
}

// stripeMemory returns the least that a thread needs. With less, the tally would
// leave room only for batches too small to be worth a run.
func (m *matrixJob) stripeMemory() int64 { return 2 * m.tallySize() }

// bucketWidth returns how many columns of a row go in one record.
func (m stripeMethod) bucketWidth(left uint32) uint32 {
	columns, buckets := uint64(m.vocabulary.size()), uint64(max(m.Buckets, 1))
	if m.Method == Auto && m.Buckets == 0 {
		mostCells := min(min(m.vocabulary.entries[left].count, columns)*2*uint64(m.window.reach), columns)
		buckets = mostCells/bucketCells + 1
	}
	return uint32((columns-1)/buckets + 1)
}

// isWhole reports whether a row is one record, which then gives its own sum.
func (m stripeMethod) isWhole(left uint32) bool {
	return int(m.bucketWidth(left)) == m.vocabulary.size()
}

func (stripeMethod) order() engine.Order { return engine.Order{Combine: addStripes, ByBytes: true} }

func (m stripeMethod) newCounter(t *engine.Task) counter {
	batchSize := min((t.Memory().Available()-m.tallySize())/batchBytesPerToken, largestBatch)
	var key, value []byte
	return counter{int(batchSize), func(tokens []uint32) error {
		sums, run := newTally(t.Memory(), m.vocabulary.size()), t.NewRun()
		defer run.Close()
		defer sums.close()
		return m.window.eachRow(tokens, sums, func(left uint32) error {
			columns, width := sums.sorted(), m.bucketWidth(left)
			if m.Measure == Relative && !m.isWhole(left) {
				key, value = appendRowKey(key[:0], left), appendAmount(value[:0], sums.total(columns))
				run.Add(key, value)
			}
			for len(columns) > 0 {
				first, bucket := columns[0]-columns[0]%width, piece{data: value[:0]}
				for ; len(columns) > 0 && columns[0] < first+width; columns = columns[1:] {
					bucket.add(columns[0], sums.take(columns[0]))
				}
				key, value = appendCellKey(key[:0], left, first), bucket.data
				run.Add(key, value)
			}
			return t.Err()
		})
	}}
}

func (m stripeMethod) read(in *engine.Records, out *cellWriter) {
	for in.Next() {
		left := leftOf(in.Key())
		if isRowKey(in.Key()) {
			sum, _ := readAmount(in.Value())
			out.rowSum = sum.float()
			continue
		}
		if m.Measure == Relative && m.isWhole(left) {
			var total amount
			eachCell(in.Value(), func(_ uint32, sum amount) { total = total.plus(sum) })
			out.rowSum = total.float()
		}
		eachCell(in.Value(), func(right uint32, sum amount) { out.add(left, right, sum) })
	}
}
