package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// Supervision says how Run watches a job.
type Supervision struct {
	// StallTimeout is how long a rank may be silent; 0 waits for ever.
	// Heartbeats do not depend on the job, so a busy rank is never silent.
	StallTimeout time.Duration
	// Grace is how long a cancelled job may take to return; 0 waits for ever.
	Grace time.Duration
	// Report is called with the job's failure on exactly one rank, before any
	// rank returns.
	Report func(*Failure)
}

// Failure is the one reason for which a job ended, the same on every rank.
type Failure struct {
	Rank    int
	Host    string
	Message string
	Kind    fault.Kind
	Lost    bool   // the rank stopped answering
	Signal  string // of a Stop
}

func (f *Failure) Error() string { return f.Message }

// Unwrap lets package fault see the failure's kind.
func (f *Failure) Unwrap() error { return fault.New(f.Kind, "%s", f.Message) }

// Stop is the cause with which a signal cancels a job's context.
type Stop struct{ Signal, Advice string }

func (s Stop) Error() string { return "stopped by " + s.Signal + "; " + s.Advice }

// Unwrap lets package fault see that the job can be run again.
func (s Stop) Unwrap() error { return fault.New(fault.Retry, "%s", s.Error()) }

// notice is a control message. Each rank talks only with rank 0.
type notice struct {
	Progress int64    `json:",omitempty"`
	Ended    bool     `json:",omitempty"` // to rank 0: the rank's part; from it: the job
	Failure  *Failure `json:",omitempty"`
	sender   int
}

// outcomeTimeout bounds the wait for a rank to take the job's outcome.
const outcomeTimeout = time.Second

// Run calls job on this rank and returns the outcome of the whole job: nil if
// it succeeded everywhere, and otherwise the first *Failure. A failure on any
// rank cancels the job's context on all. Every rank must call Run, once.
func (c *Comm) Run(ctx context.Context, watch Supervision, job func(context.Context) error) error {
	host, _ := os.Hostname()
	jobContext, cancelJob := context.WithCancelCause(ctx)
	defer cancelJob(nil)
	control, endControl := context.WithCancel(context.WithoutCancel(ctx))
	defer endControl()

	s := &supervisor{comm: c, Supervision: watch, host: host, control: control, result: make(chan error, 1)}
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		hosts, err := AllGatherValues(jobContext, c, host)
		if err == nil {
			c.hosts = hosts
			s.hosts.Store(&hosts)
			err = job(jobContext)
		}
		s.result <- err
	}()

	failure := s.await(ctx)
	if failure == nil {
		return nil
	}
	c.lost = c.lost || failure.Lost
	cancelJob(failure)
	var graceOver <-chan time.Time
	if watch.Grace > 0 {
		graceOver = time.After(watch.Grace)
	}
	select {
	case <-returned:
	case <-graceOver:
	}
	return failure
}

type supervisor struct {
	Supervision
	comm    *Comm
	host    string
	hosts   atomic.Pointer[[]string]
	control context.Context
	result  chan error
	peers   []*peer // by rank; on ranks other than 0, only rank 0
}

type peer struct {
	silence  time.Duration
	progress int64
	beating  atomic.Bool // a heartbeat is on its way
}

// await returns the job's outcome once the ranks have agreed on it.
func (s *supervisor) await(ctx context.Context) *Failure {
	leader := s.comm.rank == 0
	s.peers = []*peer{{}}
	for leader && len(s.peers) < s.comm.size {
		s.peers = append(s.peers, &peer{})
	}
	notices := make(chan notice)
	go s.listen(notices)
	interval := s.beatInterval()
	ticker := time.NewTicker(interval)
	defer ticker.Stop()

	running, interrupted := s.comm.size, ctx.Done()
	for {
		var heard notice
		own := true
		select {
		case heard = <-notices:
			own = false
			s.note(heard)
		case err := <-s.result:
			heard = notice{Ended: true, Failure: s.failure(err)}
		case err := <-s.comm.damage:
			heard = notice{Ended: true, Failure: s.failure(err)}
		case <-interrupted:
			// The job may be stuck in a read, so do not wait for it to notice.
			heard, interrupted = notice{Ended: true, Failure: s.failure(context.Cause(ctx))}, nil
		case <-ticker.C:
			if lost := s.beat(interval); lost != nil {
				return s.conclude(lost)
			}
		}
		switch {
		case !heard.Ended:
		case leader:
			running--
			if heard.Failure != nil || running == 0 {
				return s.conclude(heard.Failure)
			}
		case own:
			go s.tell(s.control, 0, heard)
		case heard.sender != 0: // this rank's own transport broke
			return s.conclude(heard.Failure)
		default:
			return heard.Failure
		}
	}
}

// beatInterval keeps rank 0's load to about 2,000 heartbeats a second.
func (s *supervisor) beatInterval() time.Duration {
	interval := max(200*time.Millisecond, time.Duration(s.comm.size)*time.Millisecond)
	if s.StallTimeout > 0 {
		interval = max(time.Millisecond, min(interval, s.StallTimeout/10))
	}
	return interval
}

func (s *supervisor) listen(notices chan<- notice) {
	for {
		data, sender, err := s.comm.Receive(s.control, AnyRank, tagControl, nil)
		if errors.Is(err, errDamaged) {
			continue // await has heard of it
		}
		heard := notice{sender: sender}
		if err == nil {
			err = json.Unmarshal(data, &heard)
		}
		if s.control.Err() != nil {
			return
		}
		if err != nil {
			heard = notice{Ended: true, Failure: s.failure(err), sender: s.comm.rank}
			heard.Failure.Lost = true
		}
		select {
		case notices <- heard:
		case <-s.control.Done():
		}
		if err != nil {
			return
		}
	}
}

func (s *supervisor) note(heard notice) {
	if heard.sender >= len(s.peers) {
		return
	}
	from := s.peers[heard.sender]
	from.silence = 0
	if heard.Progress > from.progress {
		s.comm.othersProgress.Add(heard.Progress - from.progress)
		from.progress = heard.Progress
	}
}

// beat sends heartbeats and returns a failure if a peer has been silent too
// long. Silence is counted in ticks, so a job that is suspended as a whole does
// not take itself for dead when it wakes.
func (s *supervisor) beat(interval time.Duration) *Failure {
	timeout := s.longestSilence()
	if s.comm.rank > 1 {
		timeout += s.StallTimeout/2 + outcomeTimeout // rank 1 speaks for a lost rank 0
	}
	for rank, other := range s.peers {
		if rank == s.comm.rank {
			continue
		}
		other.silence += interval
		if s.StallTimeout > 0 && other.silence > timeout {
			return s.lost(rank)
		}
		if other.beating.CompareAndSwap(false, true) {
			go func() {
				s.tell(s.control, rank, notice{Progress: s.comm.progress.Load()})
				other.beating.Store(false)
			}()
		}
	}
	return nil
}

// longestSilence keeps in hand the time that ending the job takes, so that it is over
// within the timeout.
func (s *supervisor) longestSilence() time.Duration {
	return s.StallTimeout - min(s.StallTimeout/4, 6*time.Second)
}

func (s *supervisor) lost(rank int) *Failure {
	host := "an unknown host"
	if hosts := s.hosts.Load(); hosts != nil {
		host = (*hosts)[rank]
	}
	message := fmt.Sprintf("no answer for %v: the rank is dead or frozen, or the link to it is cut; "+
		"check the host, or raise --stall-timeout", s.longestSilence())
	return &Failure{Rank: rank, Host: host, Message: message, Kind: fault.Retry, Lost: true}
}

func (s *supervisor) failure(err error) *Failure {
	if err == nil {
		return nil
	}
	stop, _ := errors.AsType[Stop](err)
	return &Failure{
		Rank: s.comm.rank, Host: s.host, Message: err.Error(), Kind: fault.KindOf(err),
		Lost: errors.Is(err, errTransport), Signal: stop.Signal,
	}
}

// conclude reports the outcome, and on rank 0 passes it to the others.
func (s *supervisor) conclude(failure *Failure) *Failure {
	if failure != nil && s.Report != nil {
		s.Report(failure)
	}
	timeout := cmp.Or(s.StallTimeout, math.MaxInt64)
	if failure != nil && failure.Lost {
		timeout = outcomeTimeout
	}
	ctx, cancel := context.WithTimeout(s.control, timeout)
	defer cancel()
	var sending sync.WaitGroup
	for rank := 1; rank < len(s.peers); rank++ {
		// Twice, since nobody would be left to hear that the one had arrived damaged.
		sending.Go(func() {
			s.tell(ctx, rank, notice{Ended: true, Failure: failure})
			s.tell(ctx, rank, notice{Ended: true, Failure: failure.brief()})
		})
	}
	sending.Wait()
	s.comm.lost = ctx.Err() != nil
	return failure
}

// brief returns a failure that is short enough to be sent without a receiver, or nil for nil.
func (f *Failure) brief() *Failure {
	if f == nil {
		return nil
	}
	return &Failure{Rank: f.Rank, Message: "the job failed", Kind: f.Kind, Lost: f.Lost, Signal: f.Signal}
}

// tell ignores errors: a rank that cannot be told is found by its silence.
func (s *supervisor) tell(ctx context.Context, rank int, message notice) {
	if data, err := json.Marshal(message); err == nil {
		_ = s.comm.Send(ctx, rank, tagControl, data)
	}
}
