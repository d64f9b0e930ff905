package shuffle

import (
	"sync"
	"time"

	"github.com/rankfold/rankfold/internal/runs"
)

const (
	// savingRate is about how many bytes a second one thread keeps off the wire by
	// compressing, with the receiver's work counted in. A slower link gains by that.
	savingRate = 50e6
	// leastEvidence is how long a rank must have waited for the link to call it slow.
	leastEvidence = 80 * time.Millisecond
)

// link measures how fast this rank's messages leave its host, and so chooses their coding.
type link struct {
	threads int

	mutex            sync.Mutex
	sending, working int           // how many lanes are at it
	busy             time.Duration // with a message under way
	waited           time.Duration // the part of that in which the rank had no work
	counted          time.Time     // up to when those have been counted
	carried          int
	slow             bool
}

// coding blames the link only for the time that the rank had nothing else to do: sends
// are slow too where ranks lack cores. Compressing fills that time, so from then on all
// of it counts.
func (l *link) coding() runs.Coding {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.countTime()
	taken := l.waited
	if l.slow {
		taken = l.busy
	}
	l.slow = taken >= leastEvidence && float64(l.carried) < taken.Seconds()*savingRate*float64(l.threads)
	if l.slow {
		return runs.Compressed
	}
	return runs.FrontCoded
}

// carry notes a send of that many bytes, until its result is called.
func (l *link) carry(size int) (done func()) {
	l.add(&l.sending, 1)
	return func() {
		l.add(&l.carried, size)
		l.add(&l.sending, -1)
	}
}

// work notes the encoding or decoding of a message, until its result is called.
func (l *link) work() (done func()) {
	l.add(&l.working, 1)
	return func() { l.add(&l.working, -1) }
}

func (l *link) add(count *int, change int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.countTime()
	*count += change
}

func (l *link) countTime() {
	now := time.Now()
	if l.sending > 0 {
		l.busy += now.Sub(l.counted)
		if l.working == 0 {
			l.waited += now.Sub(l.counted)
		}
	}
	l.counted = now
}
