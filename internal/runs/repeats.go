package runs

import (
	"bytes"
	"cmp"
	"context"
	"slices"
)

// RepeatedShare estimates the share of the runs' records that combining would
// remove, by looking for a few of the longest run's keys in the others.
func RepeatedShare(ctx context.Context, runs List) (float64, error) {
	const probes = 64
	longest := slices.MaxFunc(runs, func(a, b Run) int { return cmp.Compare(a.records, b.records) })
	var bounds []Bound
	c := NewCursor(longest)
	for ordinal := int64(0); ordinal < longest.records; ordinal += longest.records/probes + 1 {
		key, err := c.KeyAt(InRecords, ordinal)
		if err != nil {
			return 0, err
		}
		if len(key) <= blockSize && (bounds == nil || !bytes.Equal(key, bounds[len(bounds)-2].Key)) {
			bounds = append(bounds, Bound{Key: bytes.Clone(key)}, AfterKey(key))
		}
	}
	byRun, err := Locate(ctx, runs, 1, InRecords, bounds)
	if err != nil || len(bounds) == 0 {
		return 0, err
	}
	var found int64
	for _, ordinals := range byRun {
		for i := 0; i < len(ordinals); i += 2 {
			found += ordinals[i+1] - ordinals[i]
		}
	}
	return 1 - float64(len(bounds)/2)/float64(found), nil
}
