package engine

import (
	"bytes"

	"github.com/rankfold/rankfold/sortpartition"
)

// Records is a range of a dataset, in key order. Read it record by record:
//
//	for in.Next() { … in.Key(), in.Value() … }
//
// or else group by group:
//
//	for in.NextGroup() { for in.NextInGroup() { … } }
//
// If reading fails, the records end early and the stage fails.
type Records struct {
	merger *sortpartition.Merger
	order  *Order
	index  int
	before int64

	group []byte
	state groupState
}

type groupState uint8

const (
	beforeFirst groupState = iota
	atStart                // on a group's first record, which has not been given out
	inside
	atNext // on the first record of the next group
	atEnd
)

// Index places this range among those of all ranks. In a map stage with
// CutBySplit it is the split.
func (r *Records) Index() int { return r.index }

// Before returns how many records all earlier ranges hold. It is exact only for
// a shuffled dataset without Combine or CutWithLeads.
func (r *Records) Before() int64 { return r.before }

// Next moves to the next record.
func (r *Records) Next() bool { return r.merger.Next() }

// Key returns the record's key, which is valid until the next move.
func (r *Records) Key() []byte { return r.order.key(r.merger.Key) }

// Value returns the record's value, which is valid until the next move.
func (r *Records) Value() []byte { return r.merger.Value }

// Group returns the start that the group's keys share. It is valid until the
// next call of NextGroup.
func (r *Records) Group() []byte { return r.group }

// NextGroup skips what is left of a group, and moves to the next. Key and Value
// are then those of its first record, which NextInGroup gives too.
func (r *Records) NextGroup() bool {
	for r.NextInGroup() {
	}
	if r.state == atEnd || r.state == beforeFirst && !r.merger.Next() {
		r.state = atEnd
		return false
	}
	key := r.Key()
	r.group, r.state = append(r.group[:0], key[:r.order.groupLength(key)]...), atStart
	return true
}

// NextInGroup moves to the group's next record.
func (r *Records) NextInGroup() bool {
	switch {
	case r.state == atStart:
		r.state = inside
	case r.state != inside:
	case !r.merger.Next():
		r.state = atEnd
	case !bytes.HasPrefix(r.merger.Key, r.group) || r.order.Group == nil && len(r.Key()) != len(r.group):
		r.state = atNext
	}
	return r.state == inside
}
