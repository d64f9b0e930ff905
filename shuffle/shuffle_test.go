package shuffle

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// A value's length is its count, so combining is appending.
func add(_, total, value []byte) []byte { return append(total, value...) }

func newStore(limit int64) *sortpartition.Store {
	return sortpartition.NewStore(limit, func() (sortpartition.SpillFile, error) { return runs.CreateSpillFile(os.TempDir()) })
}

func runOf(store *sortpartition.Store, words []string) (sortpartition.Run, error) {
	writer := runs.NewWriter(store)
	for _, word := range slices.Sorted(slices.Values(words)) {
		writer.Add([]byte(word), []byte{1})
	}
	return writer.Finish()
}

func counts(sorted sortpartition.Runs) (rows []string, err error) {
	merger := sortpartition.NewMerger(context.Background(), sorted.Share(), add)
	for merger.Next() {
		rows = append(rows, fmt.Sprintf("%s=%d", merger.Key, len(merger.Value)))
	}
	return rows, merger.Err()
}

// shuffleWords returns each rank's counts before and after the fixup.
func shuffleWords(byRank [][]string, limit int64) (before, after [][]string, err error) {
	before, after = make([][]string, len(byRank)), make([][]string, len(byRank))
	group, ctx := errgroup.WithContext(context.Background())
	for rank, comm := range cluster.InProcess(len(byRank)) {
		group.Go(func() error {
			store := newStore(limit)
			defer store.Close()
			run, err := runOf(store, byRank[rank])
			if err != nil {
				return err
			}
			parts, cuts, err := sortpartition.Partition(ctx, comm, sortpartition.Runs{run}, sortpartition.Rule{WithinKeys: true}, comm.Size())
			if err != nil {
				return err
			}
			sorted, _, err := Exchange(ctx, comm.Channel(cluster.TagExchange), store, parts, 2)
			if err != nil {
				return err
			}
			if before[rank], err = counts(sorted); err != nil {
				return err
			}
			if sorted, err = Fixup(ctx, comm.Channel(cluster.TagFixup), store, sorted, cuts, add); err != nil {
				return err
			}
			after[rank], err = counts(sorted)
			return err
		})
	}
	return before, after, group.Wait()
}

func TestFixupMovesAKeyToItsLowestRank(t *testing.T) {
	for _, test := range []struct{ name, words, before, after string }{
		{
			"two sentences", "i want to test mapreduce|mapreduce is a cool algorithm to test",
			"[[a=1 algorithm=1 cool=1 i=1 is=1 mapreduce=1] [mapreduce=1 test=2 to=2 want=1]]",
			"[[a=1 algorithm=1 cool=1 i=1 is=1 mapreduce=2] [test=2 to=2 want=1]]",
		},
		{"across four ranks", "a m|m m|m m|m z", "[[a=1 m=1] [m=2] [m=2] [m=1 z=1]]", "[[a=1 m=6] [] [] [z=1]]"},
		{"across empty ranks", "|||m|m", "[[m=1] [] [m=1] [] []]", "[[m=2] [] [] [] []]"},
		{"both ends of a rank", "a a a|b b b|", "[[a=2] [a=1 b=1] [b=2]]", "[[a=3] [b=3] []]"},
		{"no words", "||", "[[] [] []]", "[[] [] []]"},
	} {
		var byRank [][]string
		for words := range strings.SplitSeq(test.words, "|") {
			byRank = append(byRank, strings.Fields(words))
		}
		before, after, err := shuffleWords(byRank, 1<<20)
		if err != nil || fmt.Sprint(before) != test.before || fmt.Sprint(after) != test.after {
			t.Errorf("%s: got %v, then %v (%v)", test.name, before, after, err)
		}
	}
}

func checkCounts(t interface{ Fatalf(string, ...any) }, byRank [][]string, limit int64) {
	tally := map[string]int{}
	for _, word := range slices.Concat(byRank...) {
		tally[word]++
	}
	var want []string
	for _, word := range slices.Sorted(maps.Keys(tally)) {
		want = append(want, fmt.Sprintf("%s=%d", word, tally[word]))
	}
	if _, after, err := shuffleWords(byRank, limit); err != nil || !slices.Equal(slices.Concat(after...), want) {
		t.Fatalf("got %.300s (%v), want %.300s", fmt.Sprint(after), err, fmt.Sprint(want))
	}
}

func TestAnyWordsAreCountedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[ab]{0,2}`), 0, 12)
		checkCounts(t, rapid.SliceOfN(words, 1, 12).Draw(t, "words"), rapid.SampledFrom([]int64{0, 1 << 20}).Draw(t, "limit"))
	})
}

func TestARunOfManyMessagesArrivesInOrder(t *testing.T) {
	byRank := make([][]string, 3)
	for i := range 12_000 {
		byRank[1] = append(byRank[1], fmt.Sprint(i, strings.Repeat(".", 600)))
	}
	checkCounts(t, byRank, 1<<20)
}

func FuzzDecode(f *testing.F) {
	store := newStore(1 << 30)
	run, _ := runOf(store, []string{"one", "two"})
	message, _ := chunk{run: 1, number: 2, records: run}.encode(nil)
	f.Add(message)
	f.Fuzz(func(t *testing.T, message []byte) {
		arrival, err := decode(store, 0, message)
		if err != nil {
			return
		}
		defer arrival.records.Release()
		if again, err := arrival.encode(nil); err != nil || !slices.Equal(again[:messageHeader], message[:messageHeader]) {
			t.Errorf("%q was accepted, but is sent on as %q (%v)", message, again, err)
		}
	})
}
