package engine

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/rankfold/rankfold/internal/cluster"
)

// batchesPerRank sets a batch to this fraction of a rank's share of what is left.
// Batches shrink towards the end, so a slow rank holds little that others lack.
const batchesPerRank = 8

// pool is the splits that the same ranks may map.
type pool struct {
	splits []int
	weight int64
	ranks  int
}

// dispatcher, on rank 0, hands out splits in input order.
type dispatcher struct {
	input Source
	mutex sync.Mutex
	first []int     // by rank: the split that it starts on, or -1
	pools [][]*pool // by rank: where its splits come from
}

func (j *Job) newDispatcher(input Source, done []bool) *dispatcher {
	ranks, listers := j.comm.Size(), j.lister().Ranks()
	d := &dispatcher{input: input, first: make([]int, ranks), pools: make([][]*pool, ranks)}
	anywhere, onHost, onRank := &pool{ranks: ranks}, make([]pool, ranks), make([]pool, ranks)
	for split := range input.Splits() {
		p, home := anywhere, input.Home(split)
		switch {
		case done != nil && done[split]:
			continue
		case input.Stream(split):
			p = &onRank[listers[max(home, 0)]]
		case home >= 0:
			p = &onHost[listers[home]]
		}
		p.splits, p.weight = append(p.splits, split), p.weight+d.weigh(split)
	}
	for rank, leader := range j.comm.Leaders() {
		onRank[rank].ranks = 1
		onHost[leader].ranks++
		d.pools[rank], d.first[rank] = []*pool{&onRank[rank], &onHost[leader], anywhere}, -1
		if p := d.poolOf(rank); p != nil {
			d.first[rank] = d.pop(p)
		}
	}
	return d
}

func (d *dispatcher) weigh(split int) int64 { return max(d.input.SplitBytes(split), 1) }

func (d *dispatcher) poolOf(rank int) *pool {
	for _, p := range d.pools[rank] {
		if len(p.splits) > 0 {
			return p
		}
	}
	return nil
}

func (d *dispatcher) pop(p *pool) int {
	split := p.splits[0]
	p.splits, p.weight = p.splits[1:], p.weight-d.weigh(split)
	return split
}

// batch returns a rank's next splits; none means that it is finished.
func (d *dispatcher) batch(rank, threads int) (splits []int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if first := d.first[rank]; first >= 0 {
		d.first[rank] = -1
		return []int{first}
	}
	p := d.poolOf(rank)
	if p == nil {
		return nil
	}
	least, left := max(1, min(threads, len(p.splits)/p.ranks)), p.weight-p.weight/int64(batchesPerRank*p.ranks)
	for len(p.splits) > 0 && (len(splits) < least || p.weight-d.weigh(p.splits[0]) >= left) {
		splits = append(splits, d.pop(p))
	}
	return splits
}

// serve answers the other ranks until each has been told that it is finished.
func (d *dispatcher) serve(ctx context.Context, comm *cluster.Comm) error {
	for working := comm.Size() - 1; working > 0; {
		request, rank, err := comm.Receive(ctx, cluster.AnyRank, cluster.TagSplits, nil)
		if err != nil {
			return err
		}
		threads, _ := binary.Uvarint(request)
		var reply []byte
		for _, split := range d.batch(rank, int(threads)) {
			reply = binary.LittleEndian.AppendUint32(reply, uint32(split))
		}
		if len(reply) == 0 {
			working--
		}
		// A large reply waits for its receiver, and must not hold up the others.
		go func() { _ = comm.Send(ctx, rank, cluster.TagSplits, reply) }()
	}
	return nil
}

// splitQueue gives splits to a rank's threads. It asks for the next batch before
// it runs out.
type splitQueue struct {
	ctx     context.Context
	threads int
	fetch   func() ([]int, error)
	served  chan error // the end of the dispatcher's service

	mutex  sync.Mutex
	splits []int
	plenty bool       // the last batch was large, so more is left than all can start
	coming chan []int // the next batch, once it has been asked for
	err    error      // of the fetch, set before its batch comes
	ended  bool
}

func (j *Job) startSplitQueue(ctx context.Context, input Source, done []bool) *splitQueue {
	q := &splitQueue{ctx: ctx, threads: j.Threads(), served: make(chan error, 1)}
	if j.comm.Rank() != 0 {
		q.fetch = func() ([]int, error) { return askForSplits(ctx, j.comm, q.threads) }
		q.served <- nil
		return q
	}
	d := j.newDispatcher(input, done)
	q.fetch = func() ([]int, error) { return d.batch(0, q.threads), nil }
	go func() { q.served <- d.serve(j.ctx, j.comm) }()
	return q
}

func askForSplits(ctx context.Context, comm *cluster.Comm, threads int) (splits []int, err error) {
	if err := comm.Send(ctx, 0, cluster.TagSplits, binary.AppendUvarint(nil, uint64(threads))); err != nil {
		return nil, err
	}
	reply, _, err := comm.Receive(ctx, 0, cluster.TagSplits, nil)
	for ; len(reply) >= 4; reply = reply[4:] {
		splits = append(splits, int(binary.LittleEndian.Uint32(reply)))
	}
	return splits, err
}

// next returns false when no split is left, or the job is stopping.
func (q *splitQueue) next() (split int, more bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.splits) == 0 && !q.ended {
		q.ask()
		q.splits = <-q.coming
		q.coming, q.ended, q.plenty = nil, len(q.splits) == 0, len(q.splits) > q.threads
	}
	if q.ended || q.ctx.Err() != nil {
		return 0, false
	}
	split, q.splits = q.splits[0], q.splits[1:]
	if len(q.splits) < q.threads && q.plenty {
		q.ask()
	}
	return split, true
}

func (q *splitQueue) ask() {
	if q.coming != nil {
		return
	}
	q.coming = make(chan []int, 1)
	go func(coming chan<- []int) {
		var batch []int
		batch, q.err = q.fetch()
		coming <- batch
	}(q.coming)
}

// close, after next has found no split left, reports whether that was so.
func (q *splitQueue) close() error {
	if q.err != nil {
		return q.err
	}
	return <-q.served
}
