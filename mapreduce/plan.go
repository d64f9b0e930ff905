package mapreduce

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// plan is a job in the engine's terms. A stored key is its partition's number,
// if the job has partitions, and then its encoding.
type plan[K, V any] struct {
	Job[K, V]
	keys   *codec.Keys[K]
	values *codec.Codec[V]
}

func newPlan[K, V any](d *Driver, job Job[K, V]) (*plan[K, V], error) {
	if audit := d.state().Audit; audit != nil && (job.Combine != nil || job.GroupPrefix != nil) {
		return auditedPlan(job, audit)
	}
	return planOf(job)
}

func planOf[K, V any](job Job[K, V]) (p *plan[K, V], err error) {
	p = &plan[K, V]{Job: job}
	switch {
	case job.Reduce != nil && job.NewReducer != nil:
		return nil, errors.New("a job may have Reduce or NewReducer, but not both")
	case job.Partition != nil && job.Leads != nil:
		return nil, errors.New("a job with Partition keeps each partition whole, so it cannot have Leads")
	}
	if p.keys, err = p.keyCodec(); err != nil {
		return nil, fmt.Errorf("cannot use %v as a key: %w", reflect.TypeFor[K](), err)
	}
	if p.values, err = job.ValueCodec.orBuiltIn(); err != nil {
		return nil, fmt.Errorf("cannot use %v as a value: %w", reflect.TypeFor[V](), err)
	}
	return p, nil
}

func (c Codec[T]) orBuiltIn() (*codec.Codec[T], error) {
	switch {
	case c.Append == nil && c.Decode == nil:
		return codec.ForValues[T]()
	case c.Append == nil || c.Decode == nil:
		return nil, errors.New("its Codec needs both Append and Decode")
	}
	return codec.Custom(c.Append, c.Decode), nil
}

func (p *plan[K, V]) keyCodec() (*codec.Keys[K], error) {
	framing := codec.Framing{GroupBy: p.GroupBy, Marked: p.Leads != nil, Bare: p.Combine != nil}
	hasCodec := p.KeyCodec.Append != nil || p.KeyCodec.Decode != nil
	if !hasCodec && p.GroupPrefix == nil {
		return codec.ForKeys[K](framing)
	}
	plain, err := p.KeyCodec.orBuiltIn()
	switch {
	case err != nil:
		return nil, err
	case p.GroupBy != 0:
		return nil, errors.New("GroupBy counts the fields of a built-in key; " +
			"with a KeyCodec or a key packed by hand, use GroupPrefix alone")
	case !hasCodec && !plain.Bare():
		return nil, errors.New("GroupPrefix needs a []byte, a string or a KeyCodec; for the fields of a struct, use GroupBy")
	}
	return codec.CustomKeys(framing, plain, p.GroupPrefix), nil
}

// partitionSize measures what stands before a stored key's encoding.
func (p *plan[K, V]) partitionSize(stored []byte) int {
	if p.Partition == nil {
		return 0
	}
	return codec.IntSize(stored)
}

func (p *plan[K, V]) groupSize(stored []byte) int {
	start := p.partitionSize(stored)
	return start + p.keys.GroupSize(stored[start:])
}

func (p *plan[K, V]) decodeKey(key *K, stored []byte, scratch *[]byte) {
	p.keys.Decode(key, stored[p.partitionSize(stored):], scratch)
}

// describe shows a stored key in a message.
func (p *plan[K, V]) describe(stored []byte) string {
	var key K
	p.decodeKey(&key, stored, new([]byte))
	return p.keys.Describe(&key)
}

// order returns the engine's order. Unless grouped, no reducer needs whole groups.
func (p *plan[K, V]) order(grouped bool) engine.Order {
	order := engine.Order{Describe: p.describe}
	if p.Combine != nil {
		order.Combine = p.combiner()
	}
	switch {
	case !grouped:
		order.Cut = engine.CutAnywhere
	case p.Partition != nil:
		order.Group = codec.IntSize
	case p.Leads != nil:
		order.Group, order.Cut = p.keys.GroupSize, engine.CutWithLeads
	case !p.keys.Whole:
		order.Group = p.keys.GroupSize
	}
	return order
}

// dataset returns the job's records, sorted and combined.
func (p *plan[K, V]) dataset(d *Driver, grouped bool) (*engine.Dataset, error) {
	return p.mapped(d, p.order(grouped))
}

func (p *plan[K, V]) mapped(d *Driver, order engine.Order) (*engine.Dataset, error) {
	sources, hasOwn := p.Sources, p.Input != nil || p.Map != nil || p.NewMapper != nil
	switch {
	case p.previous != nil && (hasOwn || len(sources) > 0):
		return nil, errors.New("the next job of a Chain gets its records from the first, so it can have no input or mapper")
	case p.previous != nil:
		return p.previous(d, p, order)
	case len(sources) == 0:
		sources = []Source[K, V]{{p.Input, p.Map, p.NewMapper}}
	case hasOwn:
		return nil, errors.New("a job with Sources has its inputs and mappers there, and none of its own")
	}
	var feeds []feed
	for _, source := range sources {
		if (source.Map == nil) == (source.NewMapper == nil) {
			return nil, errOneMapper
		}
		feeds = append(feeds, feed{source.Input, source.NewMapper != nil, func(task *engine.Task) (newMapper, holder) {
			e := p.newEmitter(task, order)
			return mapperOf(source.Map, source.NewMapper, e.emit), e
		}})
	}
	return d.mapFeeds(feeds, order)
}
