package stats

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestADoubleAddsAsItsShortestDecimal(t *testing.T) {
	type row struct {
		K string  `parquet:"k,dict"`
		V float64 `parquet:"v"`
	}
	random := rand.New(rand.NewPCG(1, 1))
	edges := []float64{math.Copysign(0, -1), 1e7, 1e7 - 1e-8, 99999999.99999999, 1e-8, 1e-9, 5e-324, 1e300, 0.1 + 0.2}
	var rows []row
	var text strings.Builder
	text.WriteString("k,v\n")
	for i := range 3000 {
		value := float64(random.Int64N(2<<random.IntN(55))-1) / math.Pow10(random.IntN(11))
		if i < 2*len(edges) {
			value = edges[i/2] * float64(1-i%2*2)
		}
		rows = append(rows, row{fmt.Sprint(i % 700), value})
		fmt.Fprintf(&text, "%d,%v\n", i%700, value)
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, append(rows, row{"0", math.NaN()})); err != nil {
		t.Fatal(err)
	}
	job := Program{Keys: []string{"k"}, Value: "v"}
	want := mapreducetest.Run(t, job, mapreducetest.File(t, text.String()))
	if diff := cmp.Diff(want, mapreducetest.Run(t, job, mapreducetest.File(t, file.String()))); diff != "" {
		t.Error(diff)
	}
}

func TestKeysOfADictionaryAddAsText(t *testing.T) {
	type row struct {
		K *string `parquet:"k,dict,optional"`
		V float64 `parquet:"v"`
	}
	const rowsInGroup = 5000
	random := rand.New(rand.NewPCG(2, 2))
	var file bytes.Buffer
	var text strings.Builder
	text.WriteString("k,v\n")
	writer := parquet.NewGenericWriter[row](&file, parquet.MaxRowsPerRowGroup(rowsInGroup))
	for i := range 4 * rowsInGroup {
		keys := []string{"", "a", " a", "ab", strings.Repeat("long", 5), strings.Repeat("longer", 30), fmt.Sprint(i / rowsInGroup)}
		key, value := keys[random.IntN(len(keys))], []float64{1.5, -7, 0.1 + 0.2}[random.IntN(3)]
		fmt.Fprintf(&text, "%s,%v\n", key, value)
		next := row{&key, value}
		if key == "" && i%2 == 0 {
			next.K = nil
		}
		if _, err := writer.Write([]row{next}); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	job := Program{Keys: []string{"k"}, Value: "v"}
	want := mapreducetest.Run(t, job, mapreducetest.File(t, text.String()))
	if diff := cmp.Diff(want, mapreducetest.Run(t, job, mapreducetest.File(t, file.String()))); diff != "" {
		t.Error(diff)
	}
}
