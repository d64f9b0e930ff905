package count

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestTheThresholdLiesBetweenTheNoiseAndTheTop(t *testing.T) {
	const cells, usual, top = 1 << 16, 17, 20
	for count, wantsPruning := range map[uint32]bool{0: false, 5: false, 50: true, 5000: true} {
		random, sketch := rand.New(rand.NewPCG(1, 2)), make([]uint32, cells)
		for range usual * cells {
			sketch[random.IntN(cells)]++
		}
		h := make(histogram, binOf(math.MaxUint32)+1)
		for i, cell := range sketch {
			if i < top {
				cell += count
			}
			h[binOf(cell)]++
		}
		threshold := h.thresholdFor(top)
		if wantsPruning && threshold <= usual || threshold > uint64(count) {
			t.Errorf("for top n-grams of %d the threshold is %d", count, threshold)
		}
	}
}
