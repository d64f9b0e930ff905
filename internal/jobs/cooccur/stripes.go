package cooccur

import "github.com/rankfold/rankfold/internal/engine"

const (
	// batchBytesPerToken counts the token and its place in the index.
	batchBytesPerToken = 8
	// bucketBytesPerCell counts a cell both read and encoded.
	bucketBytesPerCell = 40
	largestBatch       = 32 << 20

	// The auto method cuts only the rows that could otherwise keep one thread busy
	// while others wait. It aims at buckets that are each this part of the matrix,
	// within bounds: more would cost a record each in every run.
	bucketsInMatrix   = 8 << 10
	fewestBucketCells = 1 << 10
	mostBucketCells   = 32 << 10
)

// stripeMethod adds up each row of a batch in an accumulator, and hands the engine its
// buckets as a sorted run.
type stripeMethod struct {
	*matrixJob
	bucketCells uint64 // what auto aims at; it depends on neither ranks nor memory
}

func (m *matrixJob) newStripeMethod() stripeMethod {
	var cells uint64
	for left := range uint32(m.vocabulary.size()) {
		cells += m.mostCells(left)
	}
	return stripeMethod{m, min(max(cells/bucketsInMatrix, fewestBucketCells), mostBucketCells)}
}

// mostCells returns how many cells a row can have.
func (m *matrixJob) mostCells(left uint32) uint64 {
	columns := uint64(m.vocabulary.size())
	return min(min(m.vocabulary.entries[left].count, columns)*2*uint64(m.window.reach), columns)
}

// fixedMemory returns what a thread holds besides its batch.
func (m stripeMethod) fixedMemory() int64 {
	words := int64(m.vocabulary.size())
	bucket := words / int64(max(m.Buckets, 1))
	if m.choosesBuckets() {
		bucket = min(bucket, int64(m.bucketCells))
	}
	return words*(accumulatorBytesPerWord+indexBytesPerWord) + bucket*bucketBytesPerCell
}

// leastMemory returns what a thread needs. With less, its batches would be too
// small to be worth a run.
func (m stripeMethod) leastMemory() int64 { return 2 * m.fixedMemory() }

func (o Options) choosesBuckets() bool { return o.Method == Auto && o.Buckets == 0 }

// bucketWidth returns how many columns of a row go in one record.
func (m stripeMethod) bucketWidth(left uint32) uint32 {
	buckets := uint64(max(m.Buckets, 1))
	if m.choosesBuckets() {
		buckets = m.mostCells(left)/m.bucketCells + 1
	}
	return uint32(uint64(m.vocabulary.size()-1)/buckets + 1)
}

// isWhole reports whether a row is one record, which then gives its own sum.
func (m stripeMethod) isWhole(left uint32) bool {
	return int(m.bucketWidth(left)) == m.vocabulary.size()
}

func (stripeMethod) order() engine.Order { return engine.Order{Combine: addStripes, ByBytes: true} }

func (m stripeMethod) newCounter(t *engine.Task) counter {
	batchSize := min(max((t.Memory().Available()-m.fixedMemory())/batchBytesPerToken, emittingBatch), largestBatch)
	var key, value []byte
	var bucket []stripeCell
	return counter{int(batchSize), func(tokens []uint32) error {
		sums, run := newAccumulator(t.Memory(), m.vocabulary.size()), t.NewRun()
		defer run.Close()
		defer sums.close()
		return m.window.eachRow(tokens, sums, func(left uint32) error {
			columns, width := sums.sorted(), m.bucketWidth(left)
			if m.Measure == Relative && !m.isWhole(left) {
				key, value = appendRowKey(key[:0], left), appendAmount(value[:0], sums.total(columns))
				run.Add(key, value)
			}
			for ; len(columns) > 0; columns = columns[len(bucket):] {
				first := columns[0] - columns[0]%width
				bucket = sums.take(bucket[:0], columns, first+width)
				key, value = appendCellKey(key[:0], left, first), appendCellList(value[:0], bucket)
				run.Add(key, value)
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
			out.rowSum = sum.Float()
			continue
		}
		left, cells := leftOf(in.Key()), reader.read(in.Value())
		if m.Measure == Relative && m.isWhole(left) {
			out.rowSum = totalOf(cells).Float()
		}
		for _, c := range cells {
			out.add(left, c.column, c.sum)
		}
	}
}
