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
	var row []stripeCell
	return counter{int(batchSize), func(tokens []uint32) error {
		sums, run := newTally(t.Memory(), m.vocabulary.size()), t.NewRun()
		defer run.Close()
		defer sums.close()
		return m.window.eachRow(tokens, sums, func(left uint32) error {
			row = sums.take(row[:0], sums.sorted())
			if m.Measure == Relative && !m.isWhole(left) {
				key, value = appendRowKey(key[:0], left), appendAmount(value[:0], totalOf(row))
				run.Add(key, value)
			}
			for rest, width := row, m.bucketWidth(left); len(rest) > 0; {
				first, cells := rest[0].column-rest[0].column%width, 1
				for cells < len(rest) && rest[cells].column < first+width {
					cells++
				}
				key, value = appendCellKey(key[:0], left, first), appendPiece(value[:0], rest[:cells])
				run.Add(key, value)
				rest = rest[cells:]
			}
			return t.Err()
		})
	}}
}

func (m stripeMethod) read(in *engine.Records, out *cellWriter) {
	reader := stripeReaders.Get().(*stripeReader)
	defer stripeReaders.Put(reader)
	for in.Next() {
		if isRowKey(in.Key()) {
			sum, _ := readAmount(in.Value())
			out.rowSum = sum.float()
			continue
		}
		left, cells := leftOf(in.Key()), reader.read(in.Value())
		if m.Measure == Relative && m.isWhole(left) {
			out.rowSum = totalOf(cells).float()
		}
		for _, c := range cells {
			out.add(left, c.column, c.sum)
		}
	}
}
