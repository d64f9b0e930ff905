package output

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/cluster"
)

// Commit writes every closed piece and makes the result appear. It returns the
// number of rows of all ranks. Every rank must call it.
func (d *Destination) Commit(ctx context.Context) (rows int64, err error) {
	defer d.Abort()
	d.mutex.Lock()
	pieces, aborted := d.pieces, d.aborted
	d.pieces = nil
	d.mutex.Unlock()
	defer releaseAll(pieces)
	if aborted {
		return 0, errAborted
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return compareExtents(a.extent, b.extent) })
	if d.target.isStream() {
		rows, err = d.commitStream(ctx, pieces)
	} else {
		rows, err = d.commitFiles(ctx, pieces)
	}
	if err != nil {
		return 0, err
	}
	// Only rank 0 has counted. The sum also holds every rank until all are done.
	total, err := d.comm.Sum(ctx, rows)
	if err != nil {
		return 0, err
	}
	return total[0], nil
}

func (d *Destination) gatherInventories(ctx context.Context, pieces []piece) ([]inventory, error) {
	held := inventory{make([]extent, len(pieces)), d.shared}
	for i, piece := range pieces {
		held.Extents[i] = piece.extent
	}
	return cluster.GatherValues(ctx, d.comm, held)
}

func (d *Destination) commitFiles(ctx context.Context, pieces []piece) (rows int64, err error) {
	if !d.agreed {
		if err := d.agreeOnStaging(ctx); err != nil {
			return 0, err
		}
	}
	stage := d.stage
	inventories, err := d.gatherInventories(ctx, pieces)
	if err != nil {
		return 0, err
	}
	var assignments []assignment
	if d.comm.Rank() == 0 {
		var files []plannedFile
		if files, rows, err = d.planFiles(inventories); err != nil {
			return 0, err
		}
		var leaders []int
		if d.partsStayLocal() {
			leaders = d.comm.Leaders()
		}
		assignments = assign(files, inventories, leaders)
	}
	mine, err := scatter(ctx, d.comm, assignments)
	if err != nil {
		return 0, err
	}
	tidy, err := d.early.settle(pieces, mine.Placements)
	if err == nil {
		err = newStagedFiles(stage, d.options.Threads).write(ctx, d.comm, pieces, mine)
	}
	if tidy(); err != nil {
		return 0, firstCause(ctx, err)
	}
	if !stage.keeper { // from here on, a failure on this rank must not disturb the keeper
		d.mutex.Lock()
		d.unfinished = nil
		d.mutex.Unlock()
	}
	if err := d.comm.Barrier(ctx); err != nil || !stage.keeper {
		return rows, err
	}
	return rows, d.unlessAborted(func() error { return stage.publish(d.options.Overwrite) })
}

// firstCause waits a little for the job's failure if the staging folder has gone:
// most likely a rank that failed has tidied up, and its reason is the one to give.
func firstCause(ctx context.Context, err error) error {
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ESTALE) {
		return err
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(5 * time.Second):
		return fmt.Errorf("%w; is another job writing the same output?", err)
	}
}

// agreeOnStaging makes the staging folder on rank 0, and on each host that keeps
// its own parts.
func (d *Destination) agreeOnStaging(ctx context.Context) (err error) {
	rank, agreed := d.comm.Rank(), ""
	if rank == 0 {
		if err := d.stageOnRankZero(); err != nil {
			return err
		}
		agreed = d.stage.folder
	}
	if agreed, err = cluster.BroadcastValue(ctx, d.comm, agreed); err != nil {
		return err
	}
	d.agreed, d.shared = true, rank == 0 || disk.Exists(agreed)
	if d.partsStayLocal() {
		// No host may make a folder until all have looked for rank 0's.
		if err := d.comm.Barrier(ctx); err != nil {
			return err
		}
		if !d.shared {
			return d.adopt(d.target.staging(filepath.Base(agreed)), d.comm.Leaders()[rank] == rank)
		}
	}
	if rank == 0 {
		return nil
	}
	return d.adopt(d.target.stagingIn(agreed), false)
}

func (d *Destination) stageOnRankZero() error {
	if d.stage != nil {
		return nil
	}
	return d.adopt(d.target.staging(rand.Text()), true)
}

// adopt lets Abort remove the folder on any rank, since its maker may have died.
func (d *Destination) adopt(stage *staging, create bool) error {
	return d.unlessAborted(func() error {
		if d.stage, d.unfinished = stage, stage; create {
			return stage.create(d.options.Overwrite)
		}
		return nil
	})
}

// unlessAborted runs step so that Abort comes wholly before or after it.
func (d *Destination) unlessAborted(step func() error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.aborted {
		return errAborted
	}
	return step()
}

// scatter gives each rank its own of rank 0's assignments.
func scatter(ctx context.Context, comm *cluster.Comm, assignments []assignment) (mine assignment, err error) {
	if comm.Rank() != 0 {
		message, _, err := comm.Receive(ctx, 0, cluster.TagOutput, nil)
		if err == nil {
			err = gob.NewDecoder(bytes.NewReader(message)).Decode(&mine)
		}
		return mine, err
	}
	for rank := 1; rank < comm.Size(); rank++ {
		var message bytes.Buffer
		if err := gob.NewEncoder(&message).Encode(assignments[rank]); err != nil {
			return mine, err
		}
		if err := comm.Send(ctx, rank, cluster.TagOutput, message.Bytes()); err != nil {
			return mine, err
		}
	}
	return assignments[0], nil
}
