package cooccur

import (
	"math/bits"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// accumulatorBytesPerWord is the size of an accumulator for each word of the vocabulary.
const accumulatorBytesPerWord = 8 + 8 + 4 + 1

// An accumulator adds up one row of the matrix in a dense array, with no hashing.
// Emptying it costs only as much as the cells that were used.
type accumulator struct {
	budget *memory.Budget

	// A cell's sum is carries×heaviest + sums. A used cell has 1 ≤ sums ≤
	// heaviest, and carries is not even read until some row needs it.
	sums, carries []uint64
	carried       bool

	used  []uint32 // the first count are the columns in use, unsorted
	count int

	// marks sorts the columns: a bit for each column, then a bit for each word
	// of the level before.
	marks [3][]uint64
}

func newAccumulator(budget *memory.Budget, columns int) *accumulator {
	a := &accumulator{
		budget:  budget,
		sums:    memory.Alloc[uint64](budget, columns),
		carries: memory.Alloc[uint64](budget, columns),
		used:    memory.Alloc[uint32](budget, columns+1),
	}
	for level := range a.marks {
		columns = columns/64 + 1
		a.marks[level] = memory.Alloc[uint64](budget, columns)
	}
	return a
}

func (a *accumulator) close() {
	memory.Free(a.budget, a.sums)
	memory.Free(a.budget, a.carries)
	memory.Free(a.budget, a.used)
	for _, level := range a.marks {
		memory.Free(a.budget, level)
	}
}

// add adds a weight from 1 to heaviest.
func (a *accumulator) add(column uint32, weight uint64) {
	sum := a.sums[column]
	a.used[a.count] = column
	if sum == 0 { // compiles to no branch
		a.count++
	}
	sum += weight
	if sum > heaviest {
		sum -= heaviest
		a.carries[column]++
		a.carried = true
	}
	a.sums[column] = sum
}

// sorted returns the columns in use, in order. The caller must take each of them
// before the next row is added.
func (a *accumulator) sorted() []uint32 {
	columns := a.used[:a.count]
	a.count = 0
	fine, middle, coarse := a.marks[0], a.marks[1], a.marks[2]
	for _, column := range columns {
		fine[column>>6] |= 1 << (column & 63)
		middle[column>>12] |= 1 << (column >> 6 & 63)
		coarse[column>>18] |= 1 << (column >> 12 & 63)
	}
	next := 0
	for i := range coarse {
		for c := takeWord(coarse, i); c != 0; c &= c - 1 {
			j := i<<6 | bits.TrailingZeros64(c)
			for m := takeWord(middle, j); m != 0; m &= m - 1 {
				k := j<<6 | bits.TrailingZeros64(m)
				for f := takeWord(fine, k); f != 0; f &= f - 1 {
					columns[next] = uint32(k<<6 | bits.TrailingZeros64(f))
					next++
				}
			}
		}
	}
	return columns
}

func takeWord(words []uint64, i int) (word uint64) {
	word, words[i] = words[i], 0
	return word
}

func (a *accumulator) sum(column uint32) amount {
	sum := amount{Low: a.sums[column]}
	if a.carried {
		sum = sum.Plus(amount{High: a.carries[column] >> 2, Low: a.carries[column] << 62})
	}
	return sum
}

func (a *accumulator) total(columns []uint32) (total amount) {
	for _, column := range columns {
		total = total.Plus(a.sum(column))
	}
	return total
}

// take empties the cells of the sorted columns up to end, and appends them.
func (a *accumulator) take(cells []stripeCell, columns []uint32, end uint32) []stripeCell {
	for _, column := range columns {
		if column >= end {
			break
		}
		cells = append(cells, stripeCell{column, a.sum(column)})
		a.sums[column] = 0
		if a.carried {
			a.carries[column] = 0
		}
	}
	return cells
}
