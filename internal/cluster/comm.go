// Package cluster connects the ranks of a job, through MPI or within one
// process. It is the only package that knows MPI.
//
// A transport only moves messages. Collectives, heartbeats and the agreement on
// a job's outcome are built on top, once for both transports, so every wait can
// be cancelled.
package cluster

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Tag keeps the messages of different conversations apart.
type Tag int

// The conversations. Messages with one tag from one rank arrive in order.
const (
	tagControl Tag = iota
	tagCollective
	TagSplits
	TagExchange
	TagFixup
	TagOutput
	TagCollect
	TagListing
)

// AnyRank receives from whichever rank sends first.
const AnyRank = -1

// longestMessage stays far below the 2 GiB at which MPI's counts overflow.
const longestMessage = 1 << 30

type transport interface {
	send(ctx context.Context, to int, tag Tag, data []byte) error
	receive(ctx context.Context, from int, tag Tag, buffer []byte) (data []byte, sender int, err error)
	// close leaves the job; it is not orderly when some rank no longer answers.
	close(orderly bool)
}

// Comm is one rank's connection to the others. Send and Receive may be called
// from any goroutine. All ranks must call the collectives in the same order,
// one at a time.
type Comm struct {
	rank, size int
	link       transport
	hosts      []string // by rank; Run fills it in
	lost       bool

	progress       atomic.Int64
	othersProgress atomic.Int64
}

// Rank returns this rank's number, from 0.
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of ranks.
func (c *Comm) Size() int { return c.size }

// Hosts returns each rank's host name. It is valid within Run.
func (c *Comm) Hosts() []string { return c.hosts }

// Leaders returns, for each rank, the lowest rank on its host.
func (c *Comm) Leaders() []int {
	first := map[string]int{}
	leaders := make([]int, c.size)
	for rank, host := range c.hosts {
		if _, seen := first[host]; !seen {
			first[host] = rank
		}
		leaders[rank] = first[host]
	}
	return leaders
}

// Send returns once data may be reused, which for a large message is when it
// has been received. A transfer may outlive a cancelled call, so data must be
// on the Go heap.
func (c *Comm) Send(ctx context.Context, to int, tag Tag, data []byte) error {
	if len(data) > longestMessage {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(data), longestMessage)
	}
	return c.link.send(ctx, to, tag, data)
}

// Receive waits for a message, and returns it in buffer if that has the
// capacity. Like Send, it needs memory on the Go heap.
func (c *Comm) Receive(ctx context.Context, from int, tag Tag, buffer []byte) (data []byte, sender int, err error) {
	return c.link.receive(ctx, from, tag, buffer)
}

// AddProgress counts work that this rank has done. Heartbeats carry it to rank 0.
func (c *Comm) AddProgress(n int64) { c.progress.Add(n) }

// Progress returns, on rank 0, the work of all ranks as last heard.
func (c *Comm) Progress() int64 { return c.progress.Load() + c.othersProgress.Load() }

// Close leaves the job.
func (c *Comm) Close() { c.link.close(!c.lost) }
