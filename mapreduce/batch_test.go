package mapreduce_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestBatchesHoldEveryRowOnce(t *testing.T) {
	var table, want strings.Builder
	table.WriteString("name,number\n")
	for row := range 3000 {
		name := fmt.Sprint("row", row)
		if fmt.Fprintf(&want, "%s\t%d\n", name, row); row%700 == 0 {
			name = `"` + name + `"`
		}
		fmt.Fprintf(&table, "%s,%d\n", name, row)
	}
	for _, columns := range [][]string{nil, {"number", "name"}} {
		job := mapreduce.MapOnly{
			Input:   mapreduce.Table(columns...),
			Columns: []mapreduce.Column{mapreduce.Text("name"), mapreduce.Text("number")}, NoHeader: true,
			Map: func(record mapreduce.Record, out *mapreduce.Rows) error {
				row := record.Row()
				batches := []mapreduce.Batch{row.Batch(0), row.Batch(1)}
				if columns != nil {
					batches[0], batches[1] = batches[1], batches[0]
				}
				for i := range batches[0].Len {
					for _, b := range batches {
						out.Bytes(b.Data[b.Spans[i*b.Stride].Start:b.Spans[i*b.Stride].End])
					}
					out.End()
				}
				row.Skip(batches[0].Len - 1)
				return nil
			},
		}
		if got := mapreducetest.Run(t, job, mapreducetest.File(t, table.String())); got != want.String() {
			t.Errorf("columns %q: got %.100q…", columns, got)
		}
	}
}
