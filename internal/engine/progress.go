package engine

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
)

const progressInterval = 500 * time.Millisecond

// meter turns what a mapper reads into progress, so that a split counts as its
// size however far the mapper read past its end.
type meter struct {
	comm  *cluster.Comm
	size  int64
	limit int64
	read  atomic.Int64
}

func (m *meter) start(comm *cluster.Comm, size int64, stream bool) {
	m.comm, m.size, m.limit = comm, size, size
	if stream {
		m.limit = math.MaxInt64
	}
	m.read.Store(0)
}

func (m *meter) advance(n int64) {
	read := m.read.Add(n)
	if counted := min(read, m.limit) - min(read-n, m.limit); counted > 0 {
		m.comm.AddProgress(counted)
	}
}

// finish returns the size of the split.
func (m *meter) finish() int64 {
	m.advance(max(0, m.size-m.read.Load()))
	return min(m.read.Load(), m.limit)
}

// Advance notes that n stored bytes of the split have been read.
func (t *Task) Advance(n int64) { t.meter.advance(n) }

func (a *account) startPass(input Source) {
	var size int64
	for split := range input.Splits() {
		size += input.SplitBytes(split)
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.passStart, a.passBytes = a.passStart+a.passBytes, size
}

// showProgress logs how far the job is, twice a second and when a new phase
// starts, until the function that it returns is called.
func (j *Job) showProgress() (stop func()) {
	if !j.options.Progress || j.comm.Rank() != 0 {
		return func() {}
	}
	a, shown := &j.account, ""
	show := func() {
		done := a.passBytes
		if a.phase == report.PhaseMap || a.passBytes == 0 {
			done = max(0, j.comm.Progress()-a.passStart)
		}
		if a.passBytes > 0 {
			done = min(done, a.passBytes)
		}
		shown = a.phase
		j.Log().Log().Str("level", "info").Str("event", report.EventProgress).Str("phase", a.phase).
			Int64("done_bytes", done).Int64("total_bytes", a.passBytes).Msg("progress")
	}
	a.entered = func() {
		if a.phase != shown {
			show()
		}
	}
	ticks, stopped := time.Tick(progressInterval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticks:
				a.mutex.Lock()
				if a.phase != "" {
					show()
				}
				a.mutex.Unlock()
			case <-stopped:
				return
			}
		}
	}()
	return func() { close(stopped) }
}

// logSummary says what the job did, if the user has asked to be told.
func (j *Job) logSummary(inputBytes int64, seconds float64) {
	event := j.Log().Debug()
	if j.options.Progress {
		event = j.Log().Info()
	}
	event.Str("event", report.EventDone)
	event.Msgf("done in %.2f s (input: %v, rows: %d, ranks: %d, threads on rank 0: %d)",
		seconds, memory.Size(inputBytes), j.account.outputRecords, j.comm.Size(), j.Threads())
}
