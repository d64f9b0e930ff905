package cluster

import (
	"context"
	"slices"
	"sync"
)

// eagerLimit is the largest message that is sent without waiting for its
// receiver. As in MPI, larger ones wait, so tests meet the same deadlocks.
const eagerLimit = 256

// InProcess returns the ranks of a job that runs within this process.
func InProcess(size int) []*Comm {
	boxes := make([]mailbox, size)
	comms := make([]*Comm, size)
	for rank := range comms {
		comms[rank] = &Comm{rank: rank, size: size, link: localTransport{rank, boxes}}
	}
	return comms
}

// Alone returns the only rank of a job.
func Alone() *Comm { return InProcess(1)[0] }

type message struct {
	sender int
	tag    Tag
	data   []byte
	taken  chan struct{}
}

type mailbox struct {
	mutex    sync.Mutex
	messages []message
	arrival  chan struct{} // closed when a message arrives
}

type localTransport struct {
	rank  int
	boxes []mailbox
}

func (t localTransport) send(ctx context.Context, to int, tag Tag, data []byte) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	sent := message{t.rank, tag, slices.Clone(data), make(chan struct{})}
	box := &t.boxes[to]
	box.mutex.Lock()
	box.messages = append(box.messages, sent)
	if box.arrival != nil {
		close(box.arrival)
		box.arrival = nil
	}
	box.mutex.Unlock()
	if len(data) <= eagerLimit {
		return nil
	}
	select {
	case <-sent.taken:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t localTransport) receive(ctx context.Context, from int, tag Tag, buffer []byte) ([]byte, int, error) {
	for ctx.Err() == nil {
		found, arrival := t.boxes[t.rank].take(from, tag)
		if arrival == nil {
			close(found.taken)
			return append(buffer[:0], found.data...), found.sender, nil
		}
		select {
		case <-arrival:
		case <-ctx.Done():
		}
	}
	return nil, 0, context.Cause(ctx)
}

func (localTransport) close(bool) {}

// take removes the first matching message, or else returns a channel to wait on.
func (m *mailbox) take(from int, tag Tag) (message, <-chan struct{}) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for i, found := range m.messages {
		if found.tag == tag && (from == AnyRank || from == found.sender) {
			m.messages = slices.Delete(m.messages, i, i+1)
			return found, nil
		}
	}
	if m.arrival == nil {
		m.arrival = make(chan struct{})
	}
	return message{}, m.arrival
}
