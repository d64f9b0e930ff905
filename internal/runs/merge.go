package runs

import (
	"bytes"
	"context"
	"math"
	"math/bits"
)

// Combine is described at sortpartition.Combine.
type Combine func(key, total, value []byte) []byte

// reader walks through one run.
type reader struct {
	key, value []byte
	data       []byte // the segment that is being read
	block      *block // which holds it
	offset     int
	segments   []segment // those after it
	buffer     []byte
	ended      bool
}

// contender is a reader in the tournament, with the first 16 bytes of its key.
// Eight would seldom tell apart neighbours that have a name and then a time.
type contender struct {
	high, low uint64
	leaf      uint64
}

func (c contender) startsAs(other contender) bool { return (c.high^other.high)|(c.low^other.low) == 0 }

// startsBelow returns 1 if the key's start is below the other's, and else 0.
func (c contender) startsBelow(other contender) uint64 {
	_, borrow := bits.Sub64(c.low, other.low, 0)
	_, borrow = bits.Sub64(c.high, other.high, borrow)
	return borrow
}

// Merger reads runs as one sorted sequence. It takes over the runs, and gives
// back their memory and disk as it goes; Close releases what is left.
type Merger struct {
	ctx     context.Context
	combine Combine
	winner  contender
	losers  []contender // a tree: the children of i are 2i and 2i+1
	leaves  []reader
	started bool
	err     error

	// Key and Value are the current record, valid until Next is called again.
	Key, Value []byte
}

// NewMerger returns a merger that gives each key once, if combine is not nil.
func NewMerger(ctx context.Context, runs List, combine Combine) *Merger {
	m := &Merger{ctx: ctx, combine: combine, leaves: make([]reader, max(len(runs), 1))}
	m.losers = make([]contender, len(m.leaves))
	for i, run := range runs {
		m.leaves[i].segments = run.segments
	}
	m.winner = m.play(1)
	return m
}

// play returns the winner of a subtree, and records its losers.
func (m *Merger) play(node int) contender {
	if node >= len(m.leaves) {
		return m.step(uint64(node - len(m.leaves)))
	}
	left, right := m.play(2*node), m.play(2*node+1)
	if right.startsBelow(left) == 1 || right.startsAs(left) && m.precedes(right, left) {
		left, right = right, left
	}
	m.losers[node] = right
	return left
}

// precedes decides between two contenders whose keys start alike.
func (m *Merger) precedes(a, b contender) bool {
	r, other := &m.leaves[a.leaf], &m.leaves[b.leaf]
	return !r.ended && (other.ended || bytes.Compare(r.key, other.key) < 0)
}

// step moves a reader to its next record, and returns it as a contender.
func (m *Merger) step(leaf uint64) contender {
	r := &m.leaves[leaf]
	if r.offset >= len(r.data) && !m.refill(r) {
		r.ended = true
		return contender{math.MaxUint64, math.MaxUint64, leaf}
	}
	key, value, end := recordAt(r.data, r.offset)
	r.key, r.value, r.offset = r.data[key:value], r.data[value:end:end], end
	Prefetch(r.data, end+64) // the processor follows only a few runs by itself
	if len(r.key) <= 8 {
		return contender{keyStart(r.key), 0, leaf}
	}
	return contender{keyStart(r.key), keyStart(r.key[8:]), leaf}
}

func (m *Merger) refill(r *reader) bool {
	r.leaveBlock()
	if len(r.segments) == 0 || m.err != nil {
		return false
	}
	if m.ctx.Err() != nil {
		m.err = context.Cause(m.ctx)
		return false
	}
	r.data, m.err = r.segments[0].load(&r.buffer)
	r.block, r.segments, r.offset = r.segments[0].block, r.segments[1:], 0
	return m.err == nil
}

func (r *reader) leaveBlock() {
	if r.block != nil {
		r.block.release()
	}
	r.block, r.data = nil, nil
}

// advance replays the winner's matches. Who wins one cannot be predicted, so the
// two change places by a mask and not by a branch.
func (m *Merger) advance() {
	winner, losers := m.step(m.winner.leaf), m.losers
	for node := (winner.leaf + uint64(len(losers))) / 2; node > 0; node /= 2 {
		loser := losers[node]
		if loser.startsAs(winner) {
			if m.precedes(loser, winner) {
				losers[node], winner = winner, loser
			}
			continue
		}
		upset := -loser.startsBelow(winner)
		high, low, leaf := (loser.high^winner.high)&upset, (loser.low^winner.low)&upset, (loser.leaf^winner.leaf)&upset
		losers[node] = contender{loser.high ^ high, loser.low ^ low, loser.leaf ^ leaf}
		winner = contender{winner.high ^ high, winner.low ^ low, winner.leaf ^ leaf}
	}
	m.winner = winner
}

// Next moves to the next record. After it returns false, see Err.
func (m *Merger) Next() bool {
	if m.started && m.combine == nil {
		m.advance()
	}
	m.started = true
	r := &m.leaves[m.winner.leaf]
	if r.ended || m.err != nil {
		return false
	}
	if m.combine == nil {
		m.Key, m.Value = r.key, r.value
		return true
	}
	first := m.winner
	m.Key, m.Value = append(m.Key[:0], r.key...), append(m.Value[:0], r.value...)
	for m.advance(); m.winner.startsAs(first); m.advance() {
		if r = &m.leaves[m.winner.leaf]; r.ended || !bytes.Equal(r.key, m.Key) {
			break
		}
		m.Value = m.combine(m.Key, m.Value, r.value)
	}
	return m.err == nil
}

// Err returns what ended the merge early.
func (m *Merger) Err() error { return m.err }

// Close releases the records that have not been read.
func (m *Merger) Close() {
	for i := range m.leaves {
		r := &m.leaves[i]
		r.leaveBlock()
		Run{segments: r.segments}.Release()
		r.segments, r.ended = nil, true
	}
}

// Merge takes over runs, and returns their records as one.
func Merge(ctx context.Context, s *Store, runs List, combine Combine) (Run, error) {
	merger, writer := NewMerger(ctx, runs, combine), NewWriter(s)
	defer merger.Close()
	for writer.err == nil && merger.Next() {
		writer.Add(merger.Key, merger.Value)
	}
	if merger.err != nil {
		return Run{}, merger.err
	}
	return writer.Finish()
}
