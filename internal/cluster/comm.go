// Package cluster connects the ranks of a job, through MPI or within one
// process. It is the only package that knows MPI.
//
// A transport only moves messages. Collectives, heartbeats and the agreement on
// a job's outcome are built on top, once for both transports, so every wait can
// be cancelled.
package cluster

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/base/fault"
)

var (
	errTransport = errors.New("MPI failed")
	errDamaged   = fault.New(fault.Retry, "arrived damaged: the network or a host's memory is at fault; "+
		"run the job again, and if this recurs, have those hosts checked")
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
	tagCount
)

// AnyRank receives from whichever rank sends first.
const AnyRank = -1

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
	damage     chan error // ends the job at once, whatever the receiver makes of it
	traffic    [tagCount]tally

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

// SharesHost reports whether messages to a rank stay off the network.
func (c *Comm) SharesHost(rank int) bool { return c.hosts == nil || c.hosts[rank] == c.hosts[c.rank] }

// Send returns once data may be reused, which for a large message is when it
// has been received.
func (c *Comm) Send(ctx context.Context, to int, tag Tag, data []byte) error {
	c.traffic[tag].add(data)
	return c.link.send(ctx, to, tag, data)
}

// Receive waits for a message, and returns it in buffer if that has the capacity.
func (c *Comm) Receive(ctx context.Context, from int, tag Tag, buffer []byte) (data []byte, sender int, err error) {
	data, sender, err = c.link.receive(ctx, from, tag, buffer)
	if err == nil {
		c.traffic[tag].add(data)
	} else if errors.Is(err, errDamaged) {
		select {
		case c.damage <- err:
		default:
		}
	}
	return data, sender, err
}

type tally struct{ messages, bytes atomic.Int64 }

func (t *tally) add(message []byte) {
	t.messages.Add(1)
	t.bytes.Add(int64(len(message)))
}

// Traffic is what a rank has sent and received.
type Traffic struct{ Messages, Bytes int64 }

// Traffic returns that of the exchange, and all the rest but for heartbeats.
func (c *Comm) Traffic() (exchange, rest Traffic) {
	for tag := tagControl + 1; tag < tagCount; tag++ {
		sum := &rest
		if tag == TagExchange {
			sum = &exchange
		}
		sum.Messages += c.traffic[tag].messages.Load()
		sum.Bytes += c.traffic[tag].bytes.Load()
	}
	return exchange, rest
}

// AddProgress counts work that this rank has done. Heartbeats carry it to rank 0.
func (c *Comm) AddProgress(n int64) { c.progress.Add(n) }

// Progress returns, on rank 0, the work of all ranks as last heard.
func (c *Comm) Progress() int64 { return c.progress.Load() + c.othersProgress.Load() }

// Close leaves the job.
func (c *Comm) Close() { c.link.close(!c.lost) }
