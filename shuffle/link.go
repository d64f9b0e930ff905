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
	// leastEvidence is how long the link must have been busy to be called slow.
	leastEvidence = 20 * time.Millisecond
)

// link measures how fast this rank's messages leave its host, and so chooses their coding.
type link struct {
	threads int

	mutex    sync.Mutex
	underWay int
	busy     time.Duration // while any message was under way
	counted  time.Time     // up to when busy has been counted
	carried  int
}

func (l *link) coding() runs.Coding {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.countBusyTime()
	if l.busy >= leastEvidence && float64(l.carried) < l.busy.Seconds()*savingRate*float64(l.threads) {
		return runs.Compressed
	}
	return runs.FrontCoded
}

// carry times a send of that many bytes.
func (l *link) carry(size int, send func() error) error {
	l.note(1, 0)
	defer l.note(-1, size)
	return send()
}

func (l *link) note(started, carried int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.countBusyTime()
	l.underWay += started
	l.carried += carried
}

func (l *link) countBusyTime() {
	now := time.Now()
	if l.underWay > 0 {
		l.busy += now.Sub(l.counted)
	}
	l.counted = now
}
