package engine

import (
	"cmp"
	"slices"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/report"
)

// Write makes the job's result of the rows that reduce writes for each range.
func (d *Dataset) Write(schema output.Schema, reduce func(*Task, *Records, *output.Rows) error) error {
	j := d.job
	ranges, err := d.ranges()
	if err != nil {
		return err
	}
	partOf := func(int) int { return j.comm.Rank() }
	if d.order.Cut == CutBySplit {
		if partOf, err = j.partsByUnit(ranges); err != nil {
			return err
		}
	}
	return d.write(schema, ranges, func(t *Task, in *Records, open func(int) *output.Rows) error {
		return reduce(t, in, open(partOf(in.index)))
	})
}

// partsByUnit spreads the units of all ranks, in order, over a part for each rank.
func (j *Job) partsByUnit(ranges []keyRange) (func(unit int) int, error) {
	units := 0
	for _, r := range ranges {
		units = max(units, r.index+1)
	}
	byRank, err := cluster.AllGatherValues(j.ctx, j.comm, units)
	if err != nil {
		return nil, err
	}
	units = slices.Max(byRank)
	return func(unit int) int { return unit * j.comm.Size() / units }, nil
}

// WriteParts is Write for a job that chooses the part of each row. A range may
// open each part once; opening one closes the one before.
func (d *Dataset) WriteParts(schema output.Schema, reduce func(t *Task, in *Records, open func(part int) *output.Rows) error) error {
	ranges, err := d.ranges()
	if err != nil {
		return err
	}
	return d.write(schema, ranges, reduce)
}

func (d *Dataset) write(schema output.Schema, ranges []keyRange, reduce func(*Task, *Records, func(int) *output.Rows) error) error {
	j := d.job
	if err := j.Output().Begin(schema); err != nil {
		return err
	}
	_, err := d.reduceRanges(writingStage, ranges, nil, func(t *Task, in *Records) error {
		var rows *output.Rows
		closeRows := func() {
			if rows != nil {
				t.err = cmp.Or(t.err, rows.Close())
			}
		}
		defer closeRows()
		return reduce(t, in, func(part int) *output.Rows {
			closeRows()
			rows = j.Output().Piece(part, int64(in.index))
			return rows
		})
	})
	if err != nil {
		return err
	}
	return j.commit()
}

// WriteRows makes the job's result of the rows that write gives, on rank 0.
func (j *Job) WriteRows(schema output.Schema, write func(*output.Rows) error) error {
	if err := j.Output().Begin(schema); err != nil {
		return err
	}
	if j.comm.Rank() == 0 {
		rows := j.Output().Piece(0, 0)
		if err := cmp.Or(write(rows), rows.Close()); err != nil {
			return err
		}
	}
	return j.commit()
}

func (j *Job) commit() (err error) {
	defer j.account.enter(report.PhaseWrite)()
	j.account.outputRecords, err = j.Output().Commit(j.ctx)
	return err
}
