package count

import (
	"fmt"
	"strings"
	"testing"
)

func TestTextWithFewWordsCountsLessTowardsAGPU(t *testing.T) {
	var identifiers []byte
	for number := range 10_000 {
		identifiers = fmt.Appendf(identifiers, "%x\n", number*7919)
	}
	for sample, want := range map[string][2]float64{
		strings.Repeat(Sample, 5):                   {1, 1},
		strings.Repeat("широкая река течёт ", 1000): {0.5, 0.8},
		strings.Repeat("人人生而自由，", 1000):             {0.5, 0.8},
		string(identifiers):                         {0.9, 1},
		"":                                          {0, 0},
	} {
		if got := likenessToProse([]byte(sample), 1); got < want[0] || got > want[1] {
			t.Errorf("%.20q has a likeness of %v, want within %v", sample, got, want)
		}
	}
}
