package engine

import (
	"cmp"
	"slices"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/runs"
)

func (j *Job) openOutput() error {
	options := j.options.Output
	options.Threads, options.Local, options.Digest = j.Threads(), j.options.LocalInputs, j.options.Report != ""
	destination, err := output.Open(j.ctx, j.comm, options, func() output.Spool { return runs.NewSpool(j.store) })
	j.destination.Store(destination)
	return err
}

// Output returns where the result goes, for its format and companion files.
func (j *Job) Output() *output.Destination { return j.destination.Load() }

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
	units, err := cluster.Decide(j.ctx, j.comm, units, slices.Max[[]int])
	return func(unit int) int { return unit * j.comm.Size() / units }, err
}

// PartReducer writes a range's rows to the parts that it opens. It may open each
// part once; opening one closes the one before.
type PartReducer func(t *Task, in *Records, open func(part int) *output.Rows) error

// WriteParts is Write for a job that chooses the part of each row.
func (d *Dataset) WriteParts(schema output.Schema, reduce PartReducer) error {
	ranges, err := d.ranges()
	if err != nil {
		return err
	}
	return d.write(schema, ranges, reduce)
}

func (d *Dataset) write(schema output.Schema, ranges []keyRange, reduce PartReducer) error {
	j := d.job
	if err := j.Output().Begin(schema); err != nil {
		return err
	}
	_, err := d.reduceRanges(writingStage, ranges, nil, func(t *Task, in *Records) error {
		var rows *output.Rows
		closeRows := func() {
			if rows != nil {
				t.fail(rows.Close())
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
		writeErr := write(rows)
		closeErr := rows.Close()
		if err := cmp.Or(writeErr, closeErr); err != nil {
			return err
		}
	}
	return j.commit()
}

func (j *Job) commit() (err error) {
	defer j.progress.enter(report.PhaseWrite)()
	j.report.OutputRecords, err = j.Output().Commit(j.ctx)
	if cells := j.Output().Guarded(); err == nil && cells > 0 {
		j.Log().Warn().Msgf("cells that a spreadsheet would run as formulas got a ' in front (%d in all); "+
			"--raw-cells leaves them as they are", cells)
	}
	return err
}
