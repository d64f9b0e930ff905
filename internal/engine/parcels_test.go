package engine

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/output"
)

// splitNumberer emits a key for each split.
type splitNumberer struct{ task *Task }

func (m splitNumberer) Map(split int) error {
	m.task.Emit([]byte{byte(split)}, make([]byte, 10<<10))
	return nil
}

func (splitNumberer) Flush() error { return nil }
func (splitNumberer) Close()       {}

// The exchange of the parcels follows that of the shuffle at once, and neither may take the other's messages.
func TestParcelsReachTheirRanks(t *testing.T) {
	const ranks, keys, rounds = 4, 16, 200
	parcels := []Parcel{{[]byte{0}, 3}, {[]byte{4}, 2}, {[]byte{8}, 1}, {[]byte{12}, 0}}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var arrived atomic.Int64
	options := Options{Threads: 1, Log: zerolog.Nop(), Output: output.Options{Stdout: io.Discard}}
	err := RunInProcess(ctx, ranks, options, func(job *Job) error {
		for round := range StageID(rounds) {
			records := job.Map(2*round+1, Numbered(keys), Order{}, func(t *Task) (Mapper, error) { return splitNumberer{t}, nil })
			err := records.EachParcel(2*round+2, parcels, func(_ *Task, in *Records) error {
				for ; in.Next(); arrived.Add(1) {
					if key := int(in.Key()[0]); key/4 != in.Index() || parcels[in.Index()].Rank != job.Comm().Rank() {
						return fmt.Errorf("key %d came in parcel %d to rank %d", key, in.Index(), job.Comm().Rank())
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return job.WriteRows(output.Schema{}, func(*output.Rows) error { return nil })
	})
	if err != nil || arrived.Load() != keys*rounds {
		t.Errorf("%d of %d records arrived: %v", arrived.Load(), keys*rounds, err)
	}
}
