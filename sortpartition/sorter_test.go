package sortpartition

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/runs"
)

func TestSorterCombinesUnderAnyBudget(t *testing.T) {
	for _, limit := range []int64{0, 300 << 10, 1 << 30} {
		store, budget, random := newStore(t, limit), memory.NewBudget(limit), rand.New(rand.NewPCG(1, 2))
		sorter, sums := NewSorter(store, budget, sumVarints), map[string]uint64{}
		for range 100_000 {
			key, value := fmt.Sprint(random.IntN(1+random.IntN(20_000))), random.Uint64N(100)
			if random.IntN(20_000) == 0 {
				key = strings.Repeat("long", 50_000)
			}
			add := sorter.Add
			if random.IntN(3) == 0 {
				add = sorter.AddRare
			}
			add([]byte(key), binary.AppendUvarint(nil, value))
			sums[key] += value
		}
		var want []record
		for _, key := range slices.Sorted(maps.Keys(sums)) {
			want = append(want, record{key, string(binary.AppendUvarint(nil, sums[key]))})
		}
		if got := read(t, must(sorter.TakeRuns()), sumVarints); !slices.Equal(got, want) {
			t.Errorf("budget %d: the %d sums differ from the %d wanted", limit, len(got), len(want))
		}
		if sorter.Close(); budget.Used() != 0 {
			t.Errorf("budget %d: %d bytes are still held", limit, budget.Used())
		}
	}
}

func BenchmarkSortAndMerge(b *testing.B) {
	const records = 2_000_000
	store, value := newStore(b, 1<<30), make([]byte, 20)
	for b.Loop() {
		sorter, random := NewSorter(store, memory.NewBudget(1<<30), nil), rand.New(rand.NewPCG(1, 2))
		key := []byte("station 00\x00")
		for place := range uint64(records) {
			key[8], key[9] = byte('a'+random.IntN(20)), byte('a'+random.IntN(20))
			key = binary.BigEndian.AppendUint64(key[:11], random.Uint64N(1<<32))
			sorter.AddPlaced(key, place, value)
		}
		sorted := must(sorter.TakeRuns())
		must(runs.Merge(b.Context(), store, sorted, nil)).Release()
		sorter.Close()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/records, "ns/record")
}
