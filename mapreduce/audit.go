package mapreduce

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/engine"
)

// auditedPlan is the plan of a job under package mapreducetest. Its mappers
// combine nothing, and an added stage shows the audit each key with all its values.
func auditedPlan[K, V any](job Job[K, V], audit cli.Audit) (*plan[K, V], error) {
	uncombined := job
	uncombined.Combine = nil
	mappers, err := planOf(uncombined)
	if err != nil {
		return nil, err
	}
	watch := func([]byte) {}
	if job.GroupPrefix != nil {
		watch = audit.WatchKeys(job.GroupPrefix)
	}
	p := *mappers
	p.Combine, p.Input, p.Map, p.NewMapper, p.Sources = job.Combine, nil, nil, nil, nil
	p.previous = func(d *Driver, _ *plan[K, V], order engine.Order) (*engine.Dataset, error) {
		mapped, err := mappers.mapped(d, engine.Order{})
		if err != nil {
			return nil, err
		}
		return mapped.Then(d.nextStage(), order, func(task *engine.Task, in *engine.Records) error {
			var key K
			for in.NextGroup() {
				p.decodeKey(&key, in.Group(), new([]byte))
				watch(p.keys.Codec.Append(nil, &key))
				var values [][]byte
				for in.NextInGroup() {
					values = append(values, bytes.Clone(in.Value()))
				}
				if order.Combine != nil {
					combine := func(total, value []byte) []byte { return order.Combine(in.Group(), total, value) }
					values = [][]byte{audit.Fold(values, combine)}
				}
				for _, value := range values {
					task.Emit(in.Group(), value)
				}
			}
			return nil
		}), nil
	}
	return &p, nil
}
