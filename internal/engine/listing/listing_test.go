package listing

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input"
)

func TestRanksThatMeasureTogetherGiveOneRanksPlan(t *testing.T) {
	folder, log := t.TempDir(), zerolog.Nop()
	for i := range 3*filesPerMeasurer + 7 {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), make([]byte, 1+i%13), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	fingerprint := func(ranks int) (fingerprint string) {
		group, ctx := errgroup.WithContext(t.Context())
		for _, comm := range cluster.InProcess(ranks) {
			lister := Lister{Comm: comm, Log: &log, Check: func(*input.Plan) error { return nil }}
			group.Go(func() error {
				return comm.Run(ctx, cluster.Supervision{}, func(ctx context.Context) error {
					plan, err := lister.List(ctx, []string{folder}, input.Options{})
					if err == nil && comm.Rank() == 0 {
						fingerprint = fmt.Sprint(plan.FileCount(), plan.Bytes(), plan.Fingerprint())
					}
					return err
				})
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		return fingerprint
	}
	want := fingerprint(1)
	for _, ranks := range []int{2, 5} {
		if got := fingerprint(ranks); got != want {
			t.Errorf("%d ranks list %s, and one %s", ranks, got, want)
		}
	}
}
