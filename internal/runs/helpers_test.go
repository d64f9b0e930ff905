package runs

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

type testingT interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
	Cleanup(func())
}

type record struct{ key, value string }

func byKey(a, b record) int { return strings.Compare(a.key, b.key) }

func newStore(t testingT, limit int64) *Store {
	store := NewStore(limit, func() (SpillFile, error) { return CreateSpillFile(os.TempDir()) })
	t.Cleanup(store.Close)
	return store
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// writeRun ends a block every few records, so that small runs have many.
func writeRun(store *Store, records []record, perBlock int) Run {
	writer := NewWriter(store)
	for i, r := range slices.SortedStableFunc(slices.Values(records), byKey) {
		if writer.Add([]byte(r.key), []byte(r.value)); (i+1)%perBlock == 0 {
			writer.endBlock()
		}
	}
	return must(writer.Finish())
}

func read(t testingT, runs List) (records []record) {
	t.Helper()
	merger := NewMerger(context.Background(), runs.Share(), nil)
	for merger.Next() {
		records = append(records, record{string(merger.Key), string(merger.Value)})
	}
	if merger.Err() != nil {
		t.Fatal(merger.Err())
	}
	return records
}

func keysOf(records []record) (keys []string) {
	for _, r := range records {
		keys = append(keys, r.key)
	}
	return keys
}

// awkwardKeys share long starts, and end in the bytes that padding would add.
var awkwardKeys = rapid.Custom(func(t *rapid.T) string {
	start := bytes.Repeat([]byte{'k'}, rapid.SampledFrom([]int{0, 0, 5, 6, 13, 62, 130}).Draw(t, "start"))
	return string(append(start, rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, 4).Draw(t, "end")...))
})

var storeLimits = rapid.SampledFrom([]int64{0, 4 << 10, 1 << 30})
