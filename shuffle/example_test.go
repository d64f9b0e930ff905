package shuffle_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/shuffle"
	"github.com/rankfold/rankfold/sortpartition"
)

// Two ranks count a sentence each. The cut falls between their two records of
// "mapreduce", and the fixup brings those together.
func Example() {
	sentences := []string{"i want to test mapreduce", "mapreduce is a cool algorithm to test"}
	exchange, fixup, results := connect(), connect(), make([]string, 2)
	ranks, ctx := errgroup.WithContext(context.Background())
	for rank := range 2 {
		ranks.Go(func() (err error) {
			results[rank], err = count(ctx, exchange[rank], fixup[rank], sentences[rank])
			return err
		})
	}
	if err := ranks.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rank 0:%s\nrank 1:%s\n", results[0], results[1])
	// Output:
	// rank 0: a=1 algorithm=1 cool=1 i=1 is=1 mapreduce=2
	// rank 1: test=2 to=2 want=1
}

func addCounts(_, total, value []byte) []byte { return append(total[:0], total[0]+value[0]) }

func count(ctx context.Context, exchange, fixup link, text string) (result string, err error) {
	store := sortpartition.NewStore(64<<20, nil) // too little to spill
	defer store.Close()
	sorter := sortpartition.NewSorter(store, sortpartition.NewBudget(16<<20), addCounts)
	defer sorter.Close()
	for word := range strings.FieldsSeq(text) {
		sorter.Add([]byte(word), []byte{1})
	}
	sorted, err := sorter.TakeRuns()
	if err != nil {
		return "", err
	}
	parts, cuts, err := sortpartition.Partition(ctx, exchange, sorted, sortpartition.Rule{WithinKeys: true}, 2)
	if err != nil {
		return "", err
	}
	if sorted, _, err = shuffle.Exchange(ctx, exchange, store, parts, 1); err != nil {
		return "", err
	}
	if sorted, err = shuffle.Fixup(ctx, fixup, store, sorted, cuts, addCounts); err != nil {
		return "", err
	}
	records := sortpartition.NewMerger(ctx, sorted, addCounts)
	defer records.Close()
	for records.Next() {
		result += fmt.Sprintf(" %s=%d", records.Key, records.Value[0])
	}
	return result, records.Err()
}

// link joins two ranks by Go channels, where a cluster would have a network.
type link struct {
	rank                  int
	messages, collectives [2]chan any // by receiver
}

func connect() [2]link {
	pair := func() [2]chan any { return [2]chan any{make(chan any, 1), make(chan any, 1)} }
	messages, collectives := pair(), pair()
	return [2]link{{0, messages, collectives}, {1, messages, collectives}}
}

func (l link) Rank() int { return l.rank }
func (l link) Size() int { return 2 }

func (l link) SharesHost(int) bool { return true }

func (l link) Send(_ context.Context, to int, data []byte) error {
	l.messages[to] <- slices.Clone(data)
	return nil
}

func (l link) Receive(ctx context.Context, _ int, _ []byte) ([]byte, int, error) {
	select {
	case data := <-l.messages[l.rank]:
		return data.([]byte), 1 - l.rank, nil
	case <-ctx.Done():
		return nil, 0, ctx.Err()
	}
}

// both returns what each of the two ranks has passed to it.
func both[T any](l link, own []T) (byRank [2][]T) {
	l.collectives[1-l.rank] <- slices.Clone(own)
	byRank[l.rank], byRank[1-l.rank] = slices.Clone(own), (<-l.collectives[l.rank]).([]T)
	return byRank
}

func (l link) Sum(_ context.Context, values ...int64) ([]int64, error) {
	byRank := both(l, values)
	for i, value := range byRank[1] {
		byRank[0][i] += value
	}
	return byRank[0], nil
}

func (l link) SumBefore(_ context.Context, values ...int64) ([]int64, error) {
	return [2][]int64{make([]int64, len(values)), both(l, values)[0]}[l.rank], nil
}

func (l link) Gather(_ context.Context, data []byte) ([][]byte, error) {
	if byRank := both(l, data); l.rank == 0 {
		return byRank[:], nil
	}
	return nil, nil
}

func (l link) Broadcast(_ context.Context, data []byte) ([]byte, error) { return both(l, data)[0], nil }
