package engine

import (
	"context"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"time"
)

// account is where this rank's time and bytes went.
type account struct {
	inputBytes      atomic.Int64
	listedBytes     int64
	resumedBytes    int64 // on rank 0, for all ranks
	receivedRecords int64
	sentBytes       int64
	spilledBytes    atomic.Int64 // to the files of NewSpillFile
	outputRecords   int64
	boundaryKeys    []string

	mutex     sync.Mutex // the rest is read by the progress log
	phase     string
	since     time.Time
	region    *trace.Region // the phase, in the trace of --profile
	seconds   map[string]float64
	passStart int64 // the ranks' progress before this pass over the input
	passBytes int64
	entered   func() // called by enter, with the mutex held
}

// enter counts time towards a phase from now on. The function that it returns
// goes back to the phase before.
func (a *account) enter(phase string) (leave func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	before := a.switchTo(phase)
	if a.entered != nil {
		a.entered()
	}
	return func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.switchTo(before)
	}
}

func (a *account) switchTo(phase string) (before string) {
	now, before := time.Now(), a.phase
	if a.seconds == nil {
		a.seconds = map[string]float64{}
	}
	if before != "" {
		a.seconds[before] += now.Sub(a.since).Seconds()
		a.region.End()
	}
	if phase != "" {
		a.region = trace.StartRegion(context.Background(), phase)
	}
	a.phase, a.since = phase, now
	return before
}
