package table

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/value/decimal"
)

func TestCuttingRowsAgreesWithThePortableWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		cell := rapid.SampledFrom([]string{"a", "bc", "bc", `"a"`, `"a"`, "", `""`, " a", "é"})
		for range 20 {
			text.WriteString(cell.Draw(t, "first") + "," + cell.Draw(t, "second"))
			text.WriteString(rapid.OneOf(rapid.SampledFrom([]string{"\n", "\r", "\r\n"}), scraps).Draw(t, "end"))
		}
		data := []byte(text.String())
		stops := find(nil, data, 0, targets{',', '"', '\r', '\n'})
		width, room := rapid.IntRange(1, 3).Draw(t, "width"), rapid.IntRange(0, 12).Draw(t, "room")
		for stop, at := range stops {
			want := plainRows{data: data, stops: stops, cells: make([]Span, room), width: width, separator: ',', at: int(at) + 1, stop: stop + 1}
			got := want
			got.cells = make([]Span, room)
			want.cutPortably()
			got.cut()
			if got.at != want.at || got.stop != want.stop || !slices.Equal(got.cells[:got.filled], want.cells[:want.filled]) {
				t.Fatalf("%q after byte %d: got %+v, want %+v", data, at, got, want)
			}
		}
	})
}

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
