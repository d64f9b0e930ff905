package engine

import (
	"errors"

	"github.com/rankfold/rankfold/sortpartition"
)

// placeSize is the length of what ends the key of a record that is not combined:
// its unit of work (a split or a key range), then its number within that unit.
// So equal keys keep their input order, whoever did the work.
const (
	placeSize    = 8
	sequenceBits = 36
)

// Order says how a stage's records are brought together. They sort by the bytes
// of their keys. Unless they are combined, no key may be the start of another.
type Order struct {
	// Combine, if set, makes one record of all that have the same key.
	Combine sortpartition.Combine
	// Group returns the length of the start that a key shares with its group. No
	// group's start may be the start of another's. By default a key is a group.
	Group func(key []byte) int
	// Divisible lets several tasks each reduce a part of one group.
	Divisible bool
	// Leads is Divisible, and gives each part all the group's leading records and
	// at least one other. A record leads if its key has a zero byte after the
	// group's start or, when combined, nothing.
	Leads bool
	// ByBytes shares the records out by size, for records that differ widely.
	ByBytes bool
	// Unshuffled leaves records unsorted and on the rank that emitted them: a
	// map-only stage. Each split is a range of its own. It excludes the above.
	Unshuffled bool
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
	rule := sortpartition.Rule{Leads: o.Leads, ByBytes: o.ByBytes}
	if o.Leads || !o.Divisible && (o.Group != nil || o.Combine == nil) {
		rule.Group = func(stored []byte) int { return o.groupLength(o.key(stored)) }
	} else {
		rule.WithinKeys = amongRanks && o.Combine != nil && !o.ByBytes
	}
	return rule
}

// Dataset is the records that a stage makes, spread over the ranks.
type Dataset struct {
	job     *Job
	stage   int
	order   Order
	produce func() ([]sortpartition.Run, error) // nil once it has been called
	runs    []sortpartition.Run                 // this rank's slice, if kept
	keep    bool
}

func (j *Job) newStage() int {
	j.stages++
	return j.stages
}

// Branch is for a job that takes another way to its answer than it might have,
// as its memory allows. A checkpoint then keeps the later stages apart from those
// of the usual way. Every rank must call it.
func (j *Job) Branch() {
	const stagesOfAWay = 100
	j.stages += stagesOfAWay
}

// Keep lets the dataset be used more than once. It is then held, in memory or
// spilled, until the job ends.
func (d *Dataset) Keep() *Dataset {
	d.keep = true
	return d
}

// take returns the runs of this rank's slice, which the caller releases.
func (d *Dataset) take() (runs []sortpartition.Run, err error) {
	produce := d.produce
	switch d.produce = nil; {
	case produce != nil:
		if runs, err = produce(); err == nil && !d.order.Unshuffled {
			runs, err = d.shuffle(runs)
		}
		if err != nil || !d.keep {
			return runs, err
		}
		d.runs = runs
	case !d.keep:
		return nil, errors.New("a dataset is used twice, without Keep")
	}
	return sortpartition.Share(d.runs), nil
}
