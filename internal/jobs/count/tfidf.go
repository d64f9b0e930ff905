package count

import (
	"math"
	"slices"
	"sync"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// weighsColumns reports whether a word's cells depend on how many they are.
func (o *Options) weighsColumns() bool { return o.TFIDF || o.limitsDocuments() }

func inverseFrequency(holding, documents uint64) float64 {
	return math.Log(float64(1+documents)/float64(1+holding)) + 1
}

// weigh returns a cell's value before its row is scaled.
func (o *Options) weigh(count uint64, idf float64) uint64 {
	if !o.TFIDF {
		return count
	}
	return math.Float64bits(float64(count) * idf)
}

// rowLength adds up squares. Every way to a matrix gives them in the order of the columns.
type rowLength struct{ squares float64 }

func (l *rowLength) add(weight uint64) {
	x := math.Float64frombits(weight)
	l.squares += float64(x * x) // the conversion forbids a fused multiply-add
}

func (l *rowLength) scale(weight uint64) uint64 {
	return math.Float64bits(math.Float64frombits(weight) / math.Sqrt(l.squares))
}

// scaled gives a document's weights the length 1, and leaves counts as they are.
func (o *Options) scaled(row cellSeq, held *heldCells) cellSeq {
	if !o.TFIDF {
		return row
	}
	return func(yield func([]byte, uint64) bool) {
		var length rowLength
		held.clear()
		for keyEnd, weight := range row {
			held.add(keyEnd, weight)
			length.add(weight)
		}
		for keyEnd, weight := range held.all {
			if !yield(keyEnd, length.scale(weight)) {
				return
			}
		}
	}
}

// scaleByWord brings each document's weights together to scale them, and then sorts them by word again.
func (c counting) scaleByWord(cells *engine.Dataset, documents uint64) *engine.Dataset {
	transposed := cells.Then(transposedStage, byName, func(t *engine.Task, in *engine.Records) error {
		var key, amount []byte
		return c.eachColumn(in, documents, func(word []byte, cells cellSeq) {
			if len(word) == 0 {
				return
			}
			for name, weight := range cells {
				key, amount = append(codec.AppendText(key[:0], name[1:]), in.Group()...), wordcount.AppendAmount(amount[:0], weight)
				t.Emit(key, amount)
			}
		})
	})
	return transposed.Then(scaledStage, engine.Order{Cut: engine.CutAnywhere}, func(t *engine.Task, in *engine.Records) error {
		held := c.newHeldCells()
		defer held.clear()
		var key, amount []byte
		for in.NextGroup() {
			for word, weight := range c.scaled(cellsOf(in), held) {
				key, amount = append(append(key[:0], word...), in.Group()...), wordcount.AppendAmount(amount[:0], weight)
				t.Emit(key, amount)
			}
		}
		return held.err
	})
}

func (c counting) writeScaled(_ *engine.Task, in *engine.Records, out *output.Rows) error {
	for in.Next() {
		word, rest := codec.CutText(in.Key())
		name, _ := codec.CutText(rest)
		out.Text(word)
		out.Text(name)
		c.endCellRow(out, wordcount.Amount(in.Value()))
	}
	return nil
}

// column is what becomes of a word in a matrix that is made row by row.
type column struct {
	number uint64  // from 1; 0 if the word has no column
	idf    float64 // 0 if it has no cells
}

// bytesPerWeighedColumn is a column and the count of its rows.
const bytesPerWeighedColumn = 16 + 8

// weighColumns fills in the columns of kept rows, and returns how many the matrix has.
func (c counting) weighColumns(columns []column, rows *engine.Dataset, documents uint64) (width int64, err error) {
	holding := memory.Alloc[int64](c.job.Memory(), len(columns))
	defer memory.Free(c.job.Memory(), holding)
	if err := c.countHolding(holding, rows); err != nil {
		return 0, err
	}
	for i, n := range holding {
		isKept := c.allows(uint64(n), documents)
		if isKept {
			columns[i].idf = inverseFrequency(uint64(n), documents)
		}
		if isKept || c.listed != nil {
			width++
			columns[i].number = uint64(width)
		}
	}
	return width, nil
}

// countHolding counts the rows, on all ranks, that have a cell in each column.
func (c counting) countHolding(holding []int64, rows *engine.Dataset) error {
	var mutex sync.Mutex
	err := rows.Each(frequencyStage, func(t *engine.Task, in *engine.Records) error {
		own := memory.Alloc[int64](t.Memory(), len(holding))
		defer memory.Free(t.Memory(), own)
		for in.Next() {
			for cells := (rowReader{rest: in.Value()}); cells.next(); {
				own[cells.column]++
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		for i, n := range own {
			holding[i] += n
		}
		return nil
	})
	if err != nil {
		return err
	}
	const atOnce = 64 << 10
	for part := range slices.Chunk(holding, atOnce) {
		sums, err := c.job.Comm().Sum(c.job.Context(), part...)
		if err != nil {
			return err
		}
		copy(part, sums)
	}
	return nil
}

func (o *Options) writeWeighedRow(out *output.Rows, row int64, packed []byte, columns []column) {
	var length rowLength
	for cells := (rowReader{rest: packed}); o.TFIDF && cells.next(); {
		length.add(o.weigh(cells.count, columns[cells.column].idf))
	}
	for cells := (rowReader{rest: packed}); cells.next(); {
		column := columns[cells.column]
		if column.idf == 0 {
			continue
		}
		value := o.weigh(cells.count, column.idf)
		if o.TFIDF {
			value = length.scale(value)
		}
		o.writeCell(out, row, column.number, value)
	}
}
