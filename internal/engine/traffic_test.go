//go:build !race

package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/output"
)

// busiest counts words, about so many on each rank, gives every rank a short list, and
// writes the counts to a file. It returns the most traffic that any rank had.
func busiest(t testing.TB, ranks, words int) (exchange, rest cluster.Traffic) {
	c := corpus{Numbered: Numbered(ranks), perSplit: words, different: 1 << 30}
	few := corpus{Numbered: 64, perSplit: 20, different: 1 << 30}
	work := func(j *Job) error {
		shared := few.mapped(j, 2, summed, func(t *Task, word string, _ int) { t.Emit([]byte(word), number(1)) })
		if err := shared.Broadcast(nil, func(_, _ []byte) error { return nil }); err != nil {
			return err
		}
		return c.counted(j).Write(lines, func(_ *Task, in *Records, out *output.Rows) error {
			for in.Next() {
				out.String(string(in.Key()))
				out.EndRow()
			}
			return nil
		})
	}
	options := Options{Memory: 8 << 20, Threads: 1}
	options.Output.Path = filepath.Join(t.TempDir(), "words.tsv")
	comms := cluster.InProcess(ranks)
	var running errgroup.Group
	for _, comm := range comms {
		running.Go(func() error { return Run(t.Context(), comm, options, work) })
	}
	if err := running.Wait(); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(options.Output.Path); err != nil || info.Size() < int64(ranks*words) {
		t.Fatalf("the result is missing or short (%v)", err)
	}
	most := func(a, b cluster.Traffic) cluster.Traffic {
		return cluster.Traffic{Messages: max(a.Messages, b.Messages), Bytes: max(a.Bytes, b.Bytes)}
	}
	for _, comm := range comms {
		ownExchange, ownRest := comm.Traffic()
		exchange, rest = most(exchange, ownExchange), most(rest, ownRest)
	}
	return exchange, rest
}

func BenchmarkTraffic(b *testing.B) {
	for _, ranks := range []int{64, 256, 1024} {
		b.Run(fmt.Sprint(ranks), func(b *testing.B) {
			for b.Loop() {
				exchange, rest := busiest(b, ranks, 2000)
				b.ReportMetric(float64(exchange.Messages), "exchange-messages")
				b.ReportMetric(float64(exchange.Bytes), "exchange-bytes")
				b.ReportMetric(float64(rest.Messages), "other-messages")
				b.ReportMetric(float64(rest.Bytes), "other-bytes")
			}
		})
	}
}

// A rank has a slice for each other rank, and must know each cut, so its traffic may
// grow in line with their number, but no faster.
func TestTrafficGrowsInLineWithTheRanks(t *testing.T) {
	const fewRanks, times, words = 32, 4, 500
	_, few := busiest(t, fewRanks, words)
	exchange, many := busiest(t, times*fewRanks, words)
	if many.Bytes > times*few.Bytes || many.Messages > times*few.Messages {
		t.Errorf("%d times the ranks took the traffic from %+v to %+v", times, few, many)
	}
	// For each rank: one slice each way, its requests for splits, and its share of the samples.
	const ranks = times * fewRanks
	if exchange.Messages > 3*ranks || many.Messages > 10*ranks || many.Bytes > 5000*ranks {
		t.Errorf("%d ranks had an exchange of %+v, and besides %+v", ranks, exchange, many)
	}
}
