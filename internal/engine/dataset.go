package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/rankfold/rankfold/sortpartition"
)

// placeSize is the length of what ends the key of a record that is not combined:
// its unit of work (a split or a key range), then its number within that unit.
// So equal keys keep their input order, whoever did the work.
const (
	placeSize    = 8
	sequenceBits = 36
)

// Cut is where a stage's records may be divided among the tasks that reduce them.
type Cut uint8

const (
	// CutBetweenGroups gives each group to one task.
	CutBetweenGroups Cut = iota
	// CutAnywhere lets several tasks each reduce a part of one group.
	CutAnywhere
	// CutWithLeads is CutAnywhere, and gives each part all the group's leading
	// records and at least one other. A record leads if its key has a zero byte
	// after the group's start or, when combined, nothing.
	CutWithLeads
	// CutBySplit makes a map-only stage: a split's records stay unsorted, on the
	// rank that emitted them, as a range of their own. The rest of the Order must
	// be zero.
	CutBySplit
)

// Order says how a stage's records are brought together. They sort by the bytes
// of their keys. Unless they are combined, no key may be the start of another.
type Order struct {
	// Combine, if set, makes one record of all that have the same key.
	Combine sortpartition.Combine
	// Group returns the length of the start that a key shares with its group. No
	// group's start may be the start of another's. By default a key is a group.
	Group func(key []byte) int
	// Cut says where the records may be divided among tasks.
	Cut Cut
	// ByBytes shares the records out by size, for records that differ widely.
	ByBytes bool
	// Describe shows a key in --explain and the report. By default it is quoted
	// where it is not plain text.
	Describe func(key []byte) string
}

// key returns a stored key as it was emitted.
func (o *Order) key(stored []byte) []byte {
	if o.Combine != nil {
		return stored
	}
	return stored[:len(stored)-placeSize]
}

func (o *Order) groupLength(key []byte) int {
	if o.Group == nil {
		return len(key)
	}
	return o.Group(key)
}

// rule returns where the records may be cut. Only among ranks is there a fixup.
func (o *Order) rule(amongRanks bool) sortpartition.Rule {
	rule := sortpartition.Rule{Leads: o.Cut == CutWithLeads, ByBytes: o.ByBytes}
	if rule.Leads || o.Cut == CutBetweenGroups && (o.Group != nil || o.Combine == nil) {
		rule.Group = func(stored []byte) int { return o.groupLength(o.key(stored)) }
	} else {
		rule.WithinKeys = amongRanks && o.Combine != nil && !o.ByBytes
	}
	return rule
}

// Dataset is the records that a stage makes, spread over the ranks.
type Dataset struct {
	job           *Job
	stage         StageID
	order         Order
	produce       producer // nil once it has run
	err           error    // why it cannot be used, or not again
	isIndependent bool
	keep          bool
	kept          sortpartition.Runs // this rank's slice
}

// producer runs a stage, and returns the runs that this rank made.
type producer func() (sortpartition.Runs, error)

// StageID names a stage, from 1 up, in checkpoints and in --explain. A checkpoint
// gives its work to whichever stage has the id, so a released stage keeps its id
// for good, and a new one takes an id that no run with the same flags has used.
type StageID int

// writingStage writes the result, which no checkpoint holds.
const writingStage StageID = math.MaxInt32

// claim fails for an id that would mix the saved work of two stages.
func (j *Job) claim(stage StageID) error {
	if stage < 1 || stage >= writingStage || j.stages[stage] {
		return fmt.Errorf("the stage id %d is out of range or used twice; give each stage its own, from 1 up", stage)
	}
	j.stages[stage] = true
	return nil
}

// Keep lets the dataset be used more than once. It is then held, in memory or
// spilled, until the job ends.
func (d *Dataset) Keep() *Dataset {
	d.keep = true
	return d
}

// Drop releases a kept dataset, which cannot be used again.
func (d *Dataset) Drop() {
	d.kept.Release()
	d.kept, d.err = nil, errors.New("a dataset is used after Drop")
}

// take returns the runs of this rank's slice, which the caller releases.
func (d *Dataset) take() (sortpartition.Runs, error) {
	if d.err != nil {
		return nil, d.err
	}
	if d.produce == nil {
		return d.kept.Share(), nil
	}
	runs, err := d.produce()
	if err == nil && d.order.Cut != CutBySplit {
		runs, err = d.shuffle(runs)
	}
	d.produce = nil
	if err != nil || !d.keep {
		d.err = cmp.Or(err, errors.New("a dataset is used twice, without Keep"))
		return runs, err
	}
	d.kept = runs
	return runs.Share(), nil
}
