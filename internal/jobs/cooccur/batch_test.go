package cooccur

import (
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
)

type matrix map[[2]uint32]amount

func (m matrix) add(left, right uint32, a amount) {
	if !a.IsZero() {
		m[[2]uint32{left, right}] = m[[2]uint32{left, right}].Plus(a)
	}
}

// plainMatrix is the definition of the result.
func plainMatrix(w *window, texts [][]uint32) matrix {
	cells := matrix{}
	for _, text := range texts {
		for i := range text {
			for j := i + 1; j < len(text) && j-i <= w.reach; j++ {
				cells.add(text[i], text[j], amount{Low: w.weights[j-i-1]})
				if !w.ordered {
					cells.add(text[j], text[i], amount{Low: w.weights[j-i-1]})
				}
			}
		}
	}
	return cells
}

// feed gives the texts to a batch as splits that end at random places.
func feed(t *rapid.T, b *batch, texts [][]uint32) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, text := range texts {
		for i, id := range text {
			must(b.add(id))
			if rapid.IntRange(0, 9).Draw(t, "split") != 9 {
				continue
			}
			for next := i + 1; next < len(text) && b.wantsMore(); next++ {
				must(b.borrow(text[next]))
			}
			b.endContext()
		}
		b.endContext()
	}
	must(b.flush())
}

func TestEveryWayOfCountingGivesThePlainMatrix(t *testing.T) {
	const words = 300_000 // enough for every level of the accumulator's marks
	budget := memory.NewBudget(1 << 30)
	sums := newAccumulator(budget, words)
	defer sums.close()
	var windows []*window
	for _, reach := range []int{1, 2, 5, 16, 17, 43, 0} {
		for flags := range 4 {
			windows = append(windows, newWindow(reach, flags&1 != 0, flags&2 != 0))
		}
	}
	ids := []uint32{0, 1, 63, 64, 4095, 4096, 1 << 18, words - 1}
	id := rapid.SampledFrom(ids)
	rapid.Check(t, func(t *rapid.T) {
		var both [2]amounts
		for i := range both {
			both[i].grow(budget, words)
			defer both[i].free(budget)
		}
		w := windows[rapid.IntRange(0, len(windows)-1).Draw(t, "window")]
		texts := rapid.SliceOfN(rapid.SliceOfN(id, rapid.IntRange(0, 60).Draw(t, "shortest"), 120), 1, 3).Draw(t, "texts")
		pairs, rows, marginals := matrix{}, matrix{}, matrix{}
		rowSums, columnSums := &both[0], &both[0]
		if w.ordered {
			columnSums = &both[1]
		}
		b := newBatch(w, budget, rapid.IntRange(8, 200).Draw(t, "limit"), func(tokens []uint32) error {
			w.eachPair(tokens, func(left, right uint32, weight uint64) { pairs.add(left, right, amount{Low: weight}) })
			w.eachMarginal(tokens, func(id uint32, row, column amount) {
				marginals.add(id, contextEnd, row)
				marginals.add(contextEnd, id, column)
			})
			w.addMarginals(tokens, rowSums, columnSums)
			return w.eachRow(tokens, sums, func(left uint32) error {
				columns := sums.sorted()
				if !slices.IsSorted(columns) {
					t.Fatalf("columns out of order: %v", columns)
				}
				for _, c := range sums.take(nil, columns, words) {
					rows.add(left, c.column, c.sum)
				}
				return nil
			})
		})
		defer b.close()
		feed(t, b, texts)

		want, wantMarginals := plainMatrix(w, texts), matrix{}
		for cell, sum := range want {
			wantMarginals.add(cell[0], contextEnd, sum)
			wantMarginals.add(contextEnd, cell[1], sum)
		}
		if !maps.Equal(pairs, want) || !maps.Equal(rows, want) {
			t.Fatalf("pairs %v\nrows %v\nwant %v", pairs, rows, want)
		}
		if !maps.Equal(marginals, wantMarginals) {
			t.Fatalf("marginals %v\nwant %v", marginals, wantMarginals)
		}
		for _, id := range ids {
			row, column := rowSums.of(int(id)), columnSums.of(int(id))
			if row != wantMarginals[[2]uint32{id, contextEnd}] || column != wantMarginals[[2]uint32{contextEnd, id}] {
				t.Fatalf("word %d has the sums %v and %v\nwant %v", id, row, column, wantMarginals)
			}
		}
	})
}

func TestOnlyAnUnboundedWindowRefusesALongContext(t *testing.T) {
	for reach, want := range map[int]error{0: errContextTooLong, math.MaxInt32: errContextTooLong, 5: nil} {
		b := newBatch(newWindow(reach, false, false), memory.NewBudget(1<<30), 100, func([]uint32) error { return nil })
		for range longestContext {
			if err := b.add(1); err != nil {
				t.Fatalf("window %d: %v", reach, err)
			}
		}
		if err := b.borrow(1); !errors.Is(err, want) {
			t.Errorf("window %d: got %v, want %v", reach, err, want)
		}
		b.close()
	}
}

func TestHarmonicWeights(t *testing.T) {
	for _, reach := range []int{1, 15, 42, 43, 0} {
		w := newWindow(reach, false, true)
		for gap, weight := range w.weights {
			product := weight * uint64(gap+1)
			if reach > 0 && reach <= 42 && product != w.unit || math.Abs(float64(product)/float64(w.unit)-1) > 1e-13 {
				t.Fatalf("window %d: distance %d weighs %d of %d", reach, gap+1, weight, w.unit)
			}
		}
	}
}

func asBig(a amount) *big.Int {
	n := new(big.Int).SetUint64(a.High)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(a.Low))
}

func FuzzAmountsAddUpExactly(f *testing.F) {
	f.Add(uint64(0), uint64(1), uint64(0), uint64(127))
	f.Add(uint64(0), uint64(heaviest), uint64(0), uint64(3*heaviest))
	f.Add(uint64(1), uint64(0), uint64(math.MaxUint64), uint64(math.MaxUint64))
	f.Fuzz(func(t *testing.T, aHigh, aLow, bHigh, bLow uint64) {
		a, b := amount{High: aHigh % (1 << 60), Low: aLow}, amount{High: bHigh % (1 << 60), Low: bLow}
		want := new(big.Int).Add(asBig(a), asBig(b))
		if got, rest := readAmount(addAmounts(nil, appendAmount(nil, a), appendAmount(nil, b))); asBig(got).Cmp(want) != 0 || len(rest) > 0 {
			t.Fatalf("combined: %v, want %v", asBig(got), want)
		}
	})
}

func TestStripesCombineInAnyGrouping(t *testing.T) {
	key := appendCellKey(nil, 0, 0)
	cells := rapid.MapOfN(
		rapid.OneOf(rapid.Uint32Range(0, 20), rapid.Uint32Range(0, borrowed-1)),
		rapid.Custom(func(t *rapid.T) amount {
			return amount{High: rapid.Uint64Range(0, 1<<40).Draw(t, "high") >> 10, Low: rapid.Uint64Min(1).Draw(t, "low")}
		}), 1, 30)
	rapid.Check(t, func(t *rapid.T) {
		want, got := matrix{}, matrix{}
		var stripes [][]byte
		for _, row := range rapid.SliceOfN(cells, 1, 30).Draw(t, "rows") {
			var piece []stripeCell
			for _, column := range slices.Sorted(maps.Keys(row)) {
				piece = append(piece, stripeCell{column, row[column]})
				want.add(0, column, row[column])
			}
			stripes = append(stripes, appendCellList(nil, piece))
		}
		for last := len(stripes) - 1; last > 0; last-- {
			into := rapid.IntRange(0, last-1).Draw(t, "into")
			stripes[into] = addStripes(key, stripes[into], stripes[last])
		}
		previous := int64(-1)
		for _, c := range new(stripeReader).read(stripes[0]) {
			if int64(c.column) <= previous {
				t.Fatalf("column %d follows %d", c.column, previous)
			}
			previous = int64(c.column)
			got.add(0, c.column, c.sum)
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
