package engine

import "github.com/rankfold/rankfold/sortpartition"

// Union collects the records of several datasets of one Order, which must combine them.
type Union struct{ all *Dataset }

// NewUnion returns a union that has no records yet.
func (j *Job) NewUnion(stage StageID, order Order) Union {
	return Union{&Dataset{job: j, stage: stage, order: order, err: j.claim(stage)}}
}

// Add computes a dataset at once, so that what its stages use can then be freed.
func (u Union) Add(part *Dataset) error {
	runs, err := part.take()
	u.all.kept = append(u.all.kept, runs...)
	return err
}

// Dataset returns all that was added. No checkpoint holds it, but only its parts.
func (u Union) Dataset() *Dataset {
	runs := u.all.kept
	u.all.kept, u.all.produce = nil, func() (sortpartition.Runs, error) { return runs, nil }
	return u.all
}
