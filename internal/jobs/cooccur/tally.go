package cooccur

import (
	"math/bits"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// tallyBytesPerWord is the size of a tally for each word of the vocabulary.
const tallyBytesPerWord = 8 + 8 + 4 + 1

// A tally adds up one row of the matrix in a dense array, with no hashing.
// Emptying it costs only as much as the cells that were used.
type tally struct {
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

func newTally(budget *memory.Budget, columns int) *tally {
	t := &tally{
		budget:  budget,
		sums:    memory.Alloc[uint64](budget, columns),
		carries: memory.Alloc[uint64](budget, columns),
		used:    memory.Alloc[uint32](budget, columns+1),
	}
	for level := range t.marks {
		columns = columns/64 + 1
		t.marks[level] = memory.Alloc[uint64](budget, columns)
	}
	return t
}

func (t *tally) close() {
	memory.Free(t.budget, t.sums)
	memory.Free(t.budget, t.carries)
	memory.Free(t.budget, t.used)
	for _, level := range t.marks {
		memory.Free(t.budget, level)
	}
}

// add adds a weight from 1 to heaviest.
func (t *tally) add(column uint32, weight uint64) {
	sum := t.sums[column]
	t.used[t.count] = column
	if sum == 0 { // compiles to no branch
		t.count++
	}
	if sum += weight; sum > heaviest {
		sum -= heaviest
		t.carries[column]++
		t.carried = true
	}
	t.sums[column] = sum
}

// sorted returns the columns in use, in order. The caller must take each of them
// before the next row is added.
func (t *tally) sorted() []uint32 {
	columns := t.used[:t.count]
	t.count = 0
	fine, middle, coarse := t.marks[0], t.marks[1], t.marks[2]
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

func (t *tally) sum(column uint32) amount {
	sum := amount{low: t.sums[column]}
	if t.carried {
		sum = sum.plus(amount{t.carries[column] >> 2, t.carries[column] << 62})
	}
	return sum
}

func (t *tally) total(columns []uint32) (total amount) {
	for _, column := range columns {
		total = total.plus(t.sum(column))
	}
	return total
}

// take empties the cells of the sorted columns up to end, and appends them.
func (t *tally) take(cells []stripeCell, columns []uint32, end uint32) []stripeCell {
	for _, column := range columns {
		if column >= end {
			break
		}
		cells = append(cells, stripeCell{column, t.sum(column)})
		if t.sums[column] = 0; t.carried {
			t.carries[column] = 0
		}
	}
	return cells
}
