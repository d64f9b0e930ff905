package csv

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/input/record"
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
			want := plainRows{data: data, stops: stops, cells: make([]record.Span, room), width: width, separator: ',', at: int(at) + 1, stop: stop + 1}
			got := want
			got.cells = make([]record.Span, room)
			want.cutPortably()
			got.cut()
			if got.at != want.at || got.stop != want.stop || !slices.Equal(got.cells[:got.filled], want.cells[:want.filled]) {
				t.Fatalf("%q after byte %d: got %+v, want %+v", data, at, got, want)
			}
		}
	})
}
