package shuffle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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

// dawdler is slow to take each message.
type dawdler struct{ cluster.Channel }

func (d dawdler) Receive(ctx context.Context, from int, buffer []byte) ([]byte, int, error) {
	data, sender, err := d.Channel.Receive(ctx, from, buffer)
	time.Sleep(time.Duration(d.Rank()*(d.Size()-sender)) * time.Second)
	return data, sender, err
}

func TestExchangesBackToBackStayApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		group, ctx := errgroup.WithContext(ctx)
		for rank, comm := range cluster.InProcess(3) {
			group.Go(func() error {
				store := newStore(1 << 20)
				defer store.Close()
				for _, round := range []string{"a", "b", "c"} {
					parts := make([]sortpartition.Runs, comm.Size())
					for to := range parts {
						run, _ := runOf(store, []string{round}) // it fits in memory
						parts[to] = sortpartition.Runs{run}
					}
					own, _, err := Exchange(ctx, dawdler{comm.Channel(cluster.TagExchange)}, store, parts, 2)
					if got, _ := counts(own); err != nil || !slices.Equal(got, []string{round + "=3"}) {
						return cmp.Or(err, fmt.Errorf("rank %d has %v in round %s", rank, got, round))
					}
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			t.Error(err)
		}
	})
}

// wire is a link of so many bytes a second, on the clock of synctest.
type wire struct {
	cluster.Channel
	rate     int
	sameHost bool
	turn     chan struct{}
}

func (w wire) SharesHost(int) bool { return w.sameHost }

func (w wire) Send(ctx context.Context, to int, data []byte) error {
	w.turn <- struct{}{}
	time.Sleep(time.Duration(len(data)) * time.Second / time.Duration(w.rate))
	<-w.turn
	return w.Channel.Send(ctx, to, data)
}

// sendOver gives rank 1 that many runs of the words from rank 0.
func sendOver(t *testing.T, rate int, sameHost bool, words []string, count int) (traffic cluster.Traffic) {
	synctest.Test(t, func(t *testing.T) {
		store, comms := newStore(1<<30), cluster.InProcess(2)
		defer store.Close()
		run, _ := runOf(store, words)
		parts := [2][]sortpartition.Runs{{nil, slices.Repeat(sortpartition.Runs{run}, count).Share()}, {nil, nil}}
		var group errgroup.Group
		for rank, comm := range comms {
			group.Go(func() error {
				over := wire{comm.Channel(cluster.TagExchange), rate, sameHost, make(chan struct{}, 1)}
				own, _, err := Exchange(t.Context(), over, store, parts[rank], 1)
				if len(own) != rank*count || own.Bytes() != int64(rank*count)*run.Bytes() {
					t.Errorf("rank %d has %d runs of %d bytes", rank, len(own), own.Bytes())
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		traffic, _ = comms[0].Traffic()
	})
	return traffic
}

func TestOnlyASlowLinkIsCompressed(t *testing.T) {
	var words []string
	for i := range 1000 {
		words = append(words, fmt.Sprint(i, strings.Repeat(" and so on", 40)))
	}
	const count, slow, fast = 40, 10e6, 200e6
	whole := sendOver(t, 1e12, false, words, count).Bytes
	if got := sendOver(t, slow, false, words, count).Bytes; got > whole/4 {
		t.Errorf("a slow link carried %d bytes of %d", got, whole)
	}
	if got := sendOver(t, fast, false, words, count).Bytes; got != whole {
		t.Errorf("a fast link carried %d bytes of %d", got, whole)
	}
	if got := sendOver(t, slow, true, words, count).Bytes; got != whole {
		t.Errorf("a slow rank on the same host got %d bytes of %d", got, whole)
	}
}

func TestSmallRunsShareAMessage(t *testing.T) {
	if got := sendOver(t, 1e12, true, []string{"one", "two"}, 100).Messages; got != 1 {
		t.Errorf("100 small runs took %d messages", got)
	}
}

func FuzzDecode(f *testing.F) {
	store := newStore(1 << 30)
	run, _ := runOf(store, []string{"one", "two"})
	other, _ := runOf(store, []string{"three"})
	data, _ := message{{run: 1, number: 2, records: run}, {run: 2, number: 3, records: other}}.encode(nil, runs.Plain)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		arrival, err := decode(store, 0, data)
		if err != nil {
			return
		}
		numbers := min(len(data), 8)
		if again, err := arrival.encode(nil, runs.Plain); err != nil || !slices.Equal(again[:numbers], data[:numbers]) {
			t.Errorf("%q was accepted, but is sent on as %q (%v)", data, again, err)
		}
	})
}
