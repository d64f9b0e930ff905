package cuda

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// Timers add up each kernel's time by the device's clock, and some steps by the
// host's. They are nil, and do nothing, unless RANKFOLD_GPU_TIMERS is set.
type Timers struct {
	mutex  sync.Mutex
	totals map[string]time.Duration
	calls  map[string]int
}

// NewTimers returns the timers that the environment asks for.
func NewTimers() *Timers {
	if os.Getenv("RANKFOLD_GPU_TIMERS") == "" {
		return nil
	}
	return &Timers{totals: map[string]time.Duration{}, calls: map[string]int{}}
}

// Add counts one call.
func (t *Timers) Add(name string, took time.Duration) {
	if t == nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.totals[name] += took
	t.calls[name]++
}

// OnHost starts to time a step of the host.
func (t *Timers) OnHost(step string) (stop func()) {
	start := time.Now()
	return func() { t.Add("host: "+step, time.Since(start)) }
}

// Lines returns a line for each timer, the longest first.
func (t *Timers) Lines() (lines []string) {
	if t == nil {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	longerFirst := func(a, b string) int { return cmp.Compare(t.totals[b], t.totals[a]) }
	for _, name := range slices.SortedFunc(maps.Keys(t.totals), longerFirst) {
		lines = append(lines, fmt.Sprintf("%8.1f ms %6d× %s", 1e3*t.totals[name].Seconds(), t.calls[name], name))
	}
	return lines
}
