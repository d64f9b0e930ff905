package runs

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func drawRecords(t *rapid.T) (records []record) {
	for i, key := range rapid.SliceOfN(awkwardKeys, 0, 120).Draw(t, "keys") {
		records = append(records, record{key, fmt.Sprint(i)})
	}
	return records
}

func TestSortIsStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(awkwardKeys, 0, 400).Draw(t, "keys")
		entries, want := make([]Entry, len(keys)), make([]uint64, len(keys))
		for i, key := range keys {
			entries[i], want[i] = Entry{KeyWindow([]byte(key)), uint64(i)}, uint64(i)
		}
		Sort(entries, make([]Entry, len(keys)), func(ref uint64) []byte { return []byte(keys[ref]) })
		sort.SliceStable(want, func(a, b int) bool { return keys[want[a]] < keys[want[b]] })
		if !slices.EqualFunc(entries, want, func(entry Entry, ref uint64) bool { return entry.Ref == ref }) {
			t.Fatalf("sorted as %v, want %v", entries, want)
		}
	})
}

func TestRunsAreSearchedAndCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, records := newStore(t, storeLimits.Draw(t, "limit")), drawRecords(t)
		run := writeRun(store, records, rapid.IntRange(1, 9).Draw(t, "perBlock"))
		slices.SortStableFunc(records, byKey)
		for range 2 { // the second time on a part of the run
			var bounds []Bound
			var want []int64
			for _, key := range slices.Sorted(slices.Values(rapid.SliceOfN(awkwardKeys, 2, 6).Draw(t, "bounds"))) {
				at, _ := slices.BinarySearchFunc(records, record{key: key}, byKey)
				bounds, want = append(bounds, Bound{Key: []byte(key)}), append(want, int64(at))
			}
			if got := must(Positions(run, InRecords, bounds...)); !slices.Equal(got, want) {
				t.Fatalf("counted %v, want %v", got, want)
			}
			parts := must(Between(run, want...))
			run.Release()
			for i, part := range parts {
				if got := read(t, List{part}); !slices.Equal(got, records[want[i]:want[i+1]]) {
					t.Fatalf("part %d is %q", i, got)
				}
			}
			run, records = Concat(parts...), records[want[0]:want[len(want)-1]]
		}
		if run.Release(); store.budget.Used() != 0 {
			t.Fatalf("%d bytes are still held", store.budget.Used())
		}
	})
}

func TestMergeGivesEveryRecordInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store := newStore(t, storeLimits.Draw(t, "limit"))
		var runs List
		var all []record
		for range rapid.IntRange(0, 7).Draw(t, "runs") {
			records := drawRecords(t)
			runs, all = append(runs, writeRun(store, records, 5)), append(all, records...)
		}
		if got, want := keysOf(read(t, runs)), slices.Sorted(slices.Values(keysOf(all))); !slices.Equal(got, want) {
			t.Fatalf("merged %q, want %q", got, want)
		}
	})
}

func TestRepeatedShare(t *testing.T) {
	store := newStore(t, 1<<30)
	keys := func(prefix string) Run {
		var records []record
		for i := range 1000 {
			records = append(records, record{key: fmt.Sprint(i, prefix)})
		}
		return writeRun(store, records, 50)
	}
	for want, runs := range map[float64]List{0: {keys("a"), keys("b")}, 0.75: {keys("a"), keys("a"), keys("a"), keys("a")}} {
		if got := must(RepeatedShare(t.Context(), runs)); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestSpillsAreCompressedNamelessAndChecked(t *testing.T) {
	folder := t.TempDir()
	file := must(CreateSpillFile(folder))
	store := NewStore(0, func() (SpillFile, error) { return file, nil })
	defer store.Close()
	run := writeRun(store, []record{{"key", strings.Repeat("value ", 50_000)}}, 1)
	if spilled := store.SpilledBytes(); spilled == 0 || spilled > run.Bytes()/10 {
		t.Errorf("spilled %d bytes for a repetitive run of %d", spilled, run.Bytes())
	}
	if names := must(os.ReadDir(folder)); len(names) > 0 {
		t.Errorf("the spill folder holds %v", names)
	}
	must(file.WriteAt([]byte("?"), 20))
	if _, err := Merge(t.Context(), store, List{run}, nil); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), folder) {
		t.Errorf("reading a changed spill gave %v", err)
	}
}

func TestDiscardingSpillsSparesWhatIsStillNeeded(t *testing.T) {
	store, noise := newStore(t, 0), make([]byte, 1<<20)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	var runs List
	for range 2*region/len(noise) + 2 {
		runs = append(runs, writeRun(store, []record{{"key", string(noise)}}, 1))
	}
	straddling := 2*region/len(noise) - 1 // the second and third regions
	slices.Delete(slices.Clone(runs), straddling, straddling+1).Release()
	store.spill.punching.Wait()
	if got := read(t, runs[straddling:straddling+1]); got[0].value != string(noise) {
		t.Error("the run that is left has changed")
	}
	if emptied := store.spill.discarded; emptied[0] != region || emptied[region] == region {
		t.Errorf("the regions have %v discarded", emptied)
	}
}

func TestAMergeGivesBackWhatItHasRead(t *testing.T) {
	store, large := newStore(t, 1<<30), strings.Repeat("x", 2*blockSize)
	run := writeRun(store, []record{{"a", large}, {"b", large}, {"c", large}, {"d", large}}, 1)
	full, merger := store.budget.Used(), NewMerger(t.Context(), List{run}, nil)
	for range 3 {
		merger.Next()
	}
	if held := store.budget.Used(); held != full/2 || string(merger.Key) != "c" {
		t.Errorf("at %q, %d of %d bytes are held", merger.Key, held, full)
	}
	if merger.Close(); store.budget.Used() != 0 {
		t.Errorf("%d bytes are held after Close", store.budget.Used())
	}
}

func TestSpoolReturnsWhatWasWritten(t *testing.T) {
	want := make([]byte, 500_000)
	must(rand.NewChaCha8([32]byte{}).Read(want))
	spool := NewSpool(newStore(t, 200_000))
	for part := range slices.Chunk(want, 90_000) {
		must(spool.Write(part))
	}
	var got bytes.Buffer
	if must(spool.WriteTo(&got)); !bytes.Equal(got.Bytes(), want) {
		t.Error("the bytes differ")
	}
}
