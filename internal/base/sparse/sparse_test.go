package sparse

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestDrainGivesEachNumberOnceInOrder(t *testing.T) {
	const limit = 3 * 4096
	set := NewSet(limit)
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOf(rapid.Uint32Range(0, limit-1)).Draw(t, "numbers")
		for _, n := range numbers {
			set.Add(n)
		}
		if got, want := set.Drain(nil), slices.Compact(slices.Sorted(slices.Values(numbers))); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
