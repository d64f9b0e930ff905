package sortpartition_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/rankfold/rankfold/sortpartition"
)

// alone is a group of one rank. With MPI, each method is the collective of that name.
type alone struct{}

func (alone) Rank() int { return 0 }

func (alone) Sum(_ context.Context, values ...int64) ([]int64, error) { return values, nil }

func (alone) SumBefore(_ context.Context, values ...int64) ([]int64, error) {
	return make([]int64, len(values)), nil
}

func (alone) Gather(_ context.Context, data []byte) ([][]byte, error) { return [][]byte{data}, nil }

func (alone) Broadcast(_ context.Context, data []byte) ([]byte, error) { return data, nil }

// The words of a text are counted, sorted, and cut into two even slices.
func Example() {
	ctx := context.Background()
	store := sortpartition.NewStore(64<<20, func() (sortpartition.SpillFile, error) { return os.CreateTemp("", "spill") })
	defer store.Close()
	add := func(_, total, value []byte) []byte { return append(total[:0], total[0]+value[0]) }

	sorter := sortpartition.NewSorter(store, sortpartition.NewBudget(16<<20), add)
	defer sorter.Close()
	for word := range strings.FieldsSeq("to be or not to be") {
		sorter.Add([]byte(word), []byte{1})
	}
	sorted, err := sorter.TakeRuns()
	if err != nil {
		log.Fatal(err)
	}

	slices, _, err := sortpartition.Partition(ctx, alone{}, sorted, sortpartition.Rule{}, 2)
	if err != nil {
		log.Fatal(err)
	}
	for i, slice := range slices {
		records := sortpartition.NewMerger(ctx, slice, add)
		for records.Next() {
			fmt.Printf("slice %d: %s %d\n", i, records.Key, records.Value[0])
		}
		if err := records.Err(); err != nil {
			log.Fatal(err)
		}
		records.Close()
	}
	// Output:
	// slice 0: be 2
	// slice 0: not 1
	// slice 1: or 1
	// slice 1: to 2
}
