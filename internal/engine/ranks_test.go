//go:build !race

package engine

import "testing"

// The race detector allows too few goroutines for this.
func TestAThousandRanks(t *testing.T) {
	c := corpus{Numbered: 2048, perSplit: 5, different: 2000}
	got, err := c.run(t.Context(), rankingJob, 1024, Options{Memory: 8 << 20, Threads: 1})
	if err != nil || got != c.want(rankingJob) {
		t.Errorf("the answer is wrong (%v)", err)
	}
}
