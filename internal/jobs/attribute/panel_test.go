package attribute

import (
	"testing"

	"pgregory.net/rapid"
)

func TestVectorsRoundAsThePlainCodeDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const words = 5
		rates := rapid.Float64Range(0, 1)
		p := panel{width: panelWidth, means: rapid.SliceOfN(rates, words*panelWidth, words*panelWidth).Draw(t, "means")}
		features := rapid.SliceOf(rapid.Custom(func(t *rapid.T) feature {
			return feature{
				rapid.IntRange(0, words-1).Draw(t, "rank"), rates.Draw(t, "mean"),
				rapid.Float64Range(1, 1e6).Draw(t, "scale"), rapid.Float64Range(-9, 9).Draw(t, "z"),
			}
		})).Draw(t, "features")
		var got, want angles
		p.measure(features, &got)
		p.measurePlainly(features, &want)
		if got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
