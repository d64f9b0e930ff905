package mapreduce_test

import (
	"fmt"
	"log"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

// A program passes its job to mapreduce.Main. These examples pass theirs to the
// test helper, which returns the result.
func ExampleJob() {
	result, err := mapreducetest.Check(mapreduce.Job[bool, int64]{
		Input: mapreduce.Range(0, 1000),
		Map: func(n mapreduce.Record, emit func(bool, int64)) error {
			emit(n.Number%2 == 0, n.Number)
			return nil
		},
		Combine: mapreduce.Sum[int64],
		Columns: []mapreduce.Column{mapreduce.Text("even"), mapreduce.Int("sum")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// even	sum
	// false	250000
	// true	249500
}

// The key's first field makes the groups, and its second sorts each of them.
func ExampleJob_secondarySort() {
	type key struct {
		Remainder int64
		Number    int64 `sort:"desc"`
	}
	result, err := mapreducetest.Check(mapreduce.Job[key, struct{}]{
		Input: mapreduce.Range(0, 100),
		Map: func(n mapreduce.Record, emit func(key, struct{})) error {
			emit(key{n.Number % 3, n.Number}, struct{}{})
			return nil
		},
		GroupBy: 1,
		Reduce: func(group *mapreduce.Group[key, struct{}], out *mapreduce.Rows) error {
			first := group.Key()
			out.Row(first.Remainder, first.Number)
			return nil
		},
		Columns: []mapreduce.Column{mapreduce.Int("remainder"), mapreduce.Int("largest")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// remainder	largest
	// 0	99
	// 1	97
	// 2	98
}
