package output

import (
	"context"
	"slices"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/cluster"
)

// Commit writes every closed piece and makes the result appear. It returns the
// number of rows of all ranks. Every rank must call it.
//
// Say that out.csv has a head of 11 bytes, and that rank 2 is on a host that does
// not see the folder. Rank 0 gathers the pieces' sizes and gives each its offset:
//
//	order  rank  size  offset  its bytes are  so
//	0      0     500   11      in a draft     rank 0 renames the draft to out.csv
//	1      1     300   511     in a spool     rank 1 copies them to offset 511
//	2      2     200   811     in a spool     rank 2 relays them to rank 0
//
// Rank 0 extends the file to 1,011 bytes and writes the head. After a barrier all
// ranks write at once, and each syncs what it wrote. After another, rank 0 renames
// the file out of the staging folder. Until then, an earlier out.csv is untouched.
func (d *Destination) Commit(ctx context.Context) (rows int64, err error) {
	pieces, wasReleased := d.takePieces()
	defer releaseAll(pieces)
	if wasReleased {
		return 0, errAborted
	}
	slices.SortStableFunc(pieces, func(a, b *piece) int { return comparePieces(a.pieceInfo, b.pieceInfo) })
	if !d.target.isStream() && !d.draftsParts() {
		if err := d.stage.agree(ctx, d.comm, d.partsStayLocal()); err != nil {
			return 0, err
		}
	}
	plan, err := d.gatherPlan(ctx, pieces)
	if err != nil {
		return 0, err
	}
	if d.target.isStream() {
		err = d.commitStream(ctx, pieces, plan)
	} else {
		err = d.commitFiles(ctx, pieces, plan)
	}
	if err != nil {
		return 0, err
	}
	if tree := d.tree.Load(); tree != nil {
		tree.stage.leaveToPublisher()
		if err := tree.publish(); err != nil {
			return 0, err
		}
	}
	d.digest = plan.digest
	// Only rank 0 has counted. The sum also holds every rank until all are done.
	total, err := d.comm.Sum(ctx, plan.rows)
	if err != nil {
		return 0, err
	}
	d.Abort() // the result has left the staging folder
	return total[0], nil
}

// Guarded returns, on rank 0 after Commit, how many cells of CSV got a ' in front.
func (d *Destination) Guarded() int64 { return d.guarded }

// gatherPlan returns the plan on rank 0, and an empty one on the others.
func (d *Destination) gatherPlan(ctx context.Context, pieces []*piece) (plan, error) {
	held := inventory{make([]pieceInfo, len(pieces)), d.stage.shared}
	for i, piece := range pieces {
		held.Pieces[i] = piece.pieceInfo
	}
	inventories, err := cluster.GatherValues(ctx, d.comm, held)
	if err != nil || d.comm.Rank() != 0 {
		return plan{}, err
	}
	for _, theirs := range inventories {
		for _, piece := range theirs.Pieces {
			d.guarded += piece.Guarded
		}
	}
	return newPlan(d.target, &d.encoder, inventories)
}

func (d *Destination) commitFiles(ctx context.Context, pieces []*piece, plan plan) error {
	var leaders []int
	if d.partsStayLocal() {
		leaders = d.comm.Leaders()
	}
	mine, err := cluster.ScatterValues(ctx, d.comm, plan.assign(leaders))
	if err != nil {
		return err
	}
	if err := d.stage.write(ctx, d.comm, d.options.Threads, pieces, mine); err != nil {
		return err
	}
	d.stage.leaveToPublisher()
	if err := d.comm.Barrier(ctx); err != nil {
		return err
	}
	return d.stage.publish()
}

// agree makes the staging folder on rank 0, and on each host that keeps
// its own parts.
func (s *staging) agree(ctx context.Context, comm *cluster.Comm, staysLocal bool) error {
	rank := comm.Rank()
	if rank == 0 {
		if err := s.create(); err != nil {
			return err
		}
	}
	if err := comm.Barrier(ctx); err != nil {
		return err
	}
	s.shared = rank == 0 || disk.Exists(s.folder)
	if !staysLocal {
		return nil
	}
	// No host may make a folder until all have looked for rank 0's.
	if err := comm.Barrier(ctx); err != nil || s.shared {
		return err
	}
	s.moveToThisHost()
	if comm.Leaders()[rank] != rank {
		return nil
	}
	return s.create()
}
