package clean

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// drops steps through the documents to leave out, in input order.
type drops struct {
	in      *engine.Records
	next    input.ID
	hasNext bool
	file    int64 // the one that is being copied, as in an ID
	taken   int64
}

func newDrops(in *engine.Records) *drops {
	d := &drops{in: in}
	d.advance()
	return d
}

func (d *drops) advance() {
	if d.hasNext = d.in.Next(); d.hasNext {
		d.next, _ = input.CutID(d.in.Key())
	}
}

// areLeft reports whether the current file has a further record to drop.
func (d *drops) areLeft() bool { return d.hasNext && d.next.File == d.file }

// take reports whether a record of the current file is dropped, and then moves past it.
func (d *drops) take(record int64) bool {
	if !d.areLeft() || d.next.Record != record {
		return false
	}
	for d.areLeft() && d.next.Record == record {
		d.advance()
	}
	d.taken++
	return true
}
