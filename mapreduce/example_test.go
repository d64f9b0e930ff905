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

// A mapper with state of its own may emit as it closes.
func ExampleJob_state() {
	result, err := mapreducetest.Check(mapreduce.Job[string, int]{
		Input: mapreduce.Lines().From("testdata/orders.csv"),
		NewMapper: func(task *mapreduce.Task, emit func(string, int)) (func(mapreduce.Record) error, error) {
			longest := 0
			task.OnClose(func() error { emit("longest line", longest); return nil })
			return func(line mapreduce.Record) error {
				longest = max(longest, len(line.Bytes))
				return nil
			}, nil
		},
		Combine: mapreduce.Max[int],
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output: longest line	13
}

// Two inputs meet in one reducer. A customer sorts before their orders.
func ExampleJob_join() {
	type key struct {
		Customer string
		IsOrder  bool
	}
	side := func(isOrder bool) func(mapreduce.Record, func(key, string)) error {
		return func(record mapreduce.Record, emit func(key, string)) error {
			emit(key{string(record.Row().Trimmed(0)), isOrder}, string(record.Row().Cell(1)))
			return nil
		}
	}
	result, err := mapreducetest.Check(mapreduce.Job[key, string]{
		Sources: []mapreduce.Source[key, string]{
			{Input: mapreduce.Table("id", "name").From("testdata/customers.csv"), Map: side(false)},
			{Input: mapreduce.Table("customer", "item").From("testdata/orders.csv"), Map: side(true)},
		},
		GroupBy: 1,
		Leads:   func(k key) bool { return !k.IsOrder },
		Reduce: func(customer *mapreduce.Group[key, string], out *mapreduce.Rows) error {
			name := "unknown"
			for k, value := range customer.All() {
				if k.IsOrder {
					out.Row(name, value)
				} else {
					name = value
				}
			}
			return nil
		},
		Columns: []mapreduce.Column{mapreduce.Text("name"), mapreduce.Text("item")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// name	item
	// Bakery	flour
	// Bakery	salt
	// Florist	twine
	// unknown	ink
}
