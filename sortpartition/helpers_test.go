package sortpartition

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"sync"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/runs"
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
	store := NewStore(limit, func() (SpillFile, error) { return runs.CreateSpillFile(os.TempDir()) })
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
	var blocks Runs
	writer := runs.NewWriter(store)
	for block := range slices.Chunk(slices.SortedStableFunc(slices.Values(records), byKey), perBlock) {
		for _, r := range block {
			writer.Add([]byte(r.key), []byte(r.value))
		}
		blocks = append(blocks, must(writer.Finish()))
	}
	return runs.Concat(blocks...)
}

func read(t testingT, own Runs, combine Combine) (records []record) {
	t.Helper()
	merger := NewMerger(context.Background(), own.Share(), combine)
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

// sumVarints gives totals whose length changes.
func sumVarints(_, total, value []byte) []byte {
	a, _ := binary.Uvarint(total)
	b, _ := binary.Uvarint(value)
	return binary.AppendUvarint(total[:0], a+b)
}

// awkwardKeys share long starts, and end in the bytes that padding would add.
var awkwardKeys = rapid.Custom(func(t *rapid.T) string {
	start := bytes.Repeat([]byte{'k'}, rapid.SampledFrom([]int{0, 0, 5, 6, 13, 62, 130}).Draw(t, "start"))
	return string(append(start, rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, 4).Draw(t, "end")...))
})

func onRanks(ranks int, work func(comm *cluster.Comm)) {
	var running sync.WaitGroup
	for _, comm := range cluster.InProcess(ranks) {
		running.Go(func() { work(comm) })
	}
	running.Wait()
}
