package engine

import (
	"context"
	"math"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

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

// progress knows the phase that a rank is in, and the time that each has taken.
type progress struct {
	comm *cluster.Comm
	log  zerolog.Logger // disabled, but for --progress on rank 0

	mutex        sync.Mutex
	phase, shown string
	since        time.Time
	region       *trace.Region // the phase, in the trace of --profile
	seconds      map[string]float64
	passStart    int64 // the ranks' progress before this pass over the input
	passBytes    int64
}

func newProgress(comm *cluster.Comm) *progress {
	p := &progress{comm: comm, log: zerolog.Nop(), seconds: map[string]float64{}}
	for _, phase := range report.Phases {
		p.seconds[phase] = 0
	}
	return p
}

// enter counts time towards a phase from now on. The function that it returns
// goes back to the phase before.
func (p *progress) enter(phase string) (leave func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	before := p.phase
	p.switchTo(phase)
	if phase != p.shown {
		p.show()
	}
	return func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.switchTo(before)
	}
}

func (p *progress) switchTo(phase string) {
	if p.phase != "" {
		p.seconds[p.phase] += time.Since(p.since).Seconds()
		p.region.End()
	}
	if phase != "" {
		p.region = trace.StartRegion(context.Background(), phase)
	}
	p.phase, p.since = phase, time.Now()
}

func (p *progress) startPass(size int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.passStart, p.passBytes = p.passStart+p.passBytes, size
}

func (p *progress) show() {
	done := p.passBytes
	if p.phase == report.PhaseMap || p.passBytes == 0 {
		done = max(0, p.comm.Progress()-p.passStart)
	}
	if p.passBytes > 0 {
		done = min(done, p.passBytes)
	}
	p.shown = p.phase
	p.log.Log().Str("level", "info").Str("event", report.EventProgress).Str("phase", p.phase).
		Int64("done_bytes", done).Int64("total_bytes", p.passBytes).Msg("progress")
}

// showRegularly logs how far the job is until ctx ends.
func (p *progress) showRegularly(ctx context.Context) {
	for range time.Tick(progressInterval) {
		if ctx.Err() != nil {
			return
		}
		p.mutex.Lock()
		if p.phase != "" {
			p.show()
		}
		p.mutex.Unlock()
	}
}

// logSummary says what the job did, at level debug unless the user has asked.
func logSummary(log *zerolog.Logger, r *report.Report, asked bool) {
	event := log.Debug()
	if asked {
		event = log.Info()
	}
	event.Str("event", report.EventDone)
	event.Msgf("done in %.2f s (input: %v, %srows: %d, ranks: %d, threads on rank 0: %d)",
		r.Seconds, memory.Size(r.InputBytes), describeInputs(r), r.OutputRecords, r.Ranks, r.PerRank[0].Threads)
}
