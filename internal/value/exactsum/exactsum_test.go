package exactsum

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestSumIsExact(t *testing.T) {
	finite := rapid.OneOf(
		rapid.Float64(),
		rapid.SampledFrom([]float64{math.MaxFloat64, -math.MaxFloat64, 5e-324, -5e-324, 0x1p-1022}),
	)
	rapid.Check(t, func(t *rapid.T) {
		var got Accumulator
		want := new(big.Rat)
		for _, x := range rapid.SliceOf(finite).Draw(t, "terms") {
			got.Add(x)
			want.Add(want, new(big.Rat).SetFloat64(x))
			if rapid.Bool().Draw(t, "carry") {
				got.carry()
			}
		}
		if sum, _ := got.Value().Rat(nil); sum.Cmp(want) != 0 {
			t.Fatalf("got %v, want %v", sum, want)
		}
	})
}
