package record

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/value/decimal"
)

func TestBatchesOfNumbersReadAsSingleOnes(t *testing.T) {
	const alphabet = "0123456789012345678901234567890123456789--..,, /:\xb0"
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		batch := Batch{Stride: 1 + random.IntN(3), Len: 1 + random.IntN(30)}
		for range batch.Stride * batch.Len {
			start := len(batch.Data)
			for range random.IntN(11) {
				batch.Data = append(batch.Data, alphabet[random.IntN(len(alphabet))])
			}
			batch.Spans = append(batch.Spans, Span{uint32(start), uint32(len(batch.Data))})
		}
		mark := []decimal.Mark{decimal.Unknown, decimal.Point, decimal.Comma}[random.IntN(3)]
		values := make([]decimal.Fixed, batch.Len)
		if allFixed := batch.ParseFixed(values, mark); allFixed == slices.Contains(values, decimal.NotFixed) {
			t.Fatalf("all of %v are said to be fixed: %v", values, allFixed)
		}
		for i, got := range values {
			var number decimal.Number
			want := decimal.ParseFixed(batch.Trimmed(i), mark)
			if got != want && (want != decimal.NotFixed || number.Parse(batch.Trimmed(i), mark) != nil || number.Float() != got.Float()) {
				t.Fatalf("%q with the mark %q is %d, want %d", batch.Cell(i), mark, got, want)
			}
		}
	}
}

func TestFindingColumns(t *testing.T) {
	columns := Columns{"id", "Café", "1", "x", "X", "y", "y"}
	for name, want := range map[string]int{"ID": 0, " cafe\u0301": 1, "1": 2, "2": 1, "X": 4, "7": 6} {
		if got, err := columns.Find(name); got != want || err != nil {
			t.Errorf("%q is %d, %v, want %d", name, got, err, want)
		}
	}
	for name, want := range map[string]string{"z": `the columns are "id", "Café"`, "0": "no column", "8": "no column", "y": "6 and 7"} {
		if _, err := columns.Find(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}
