package run

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rankfold/rankfold/internal/report"
)

// relay passes on a job's standard error. It takes out the progress lines,
// notes the job's failure, and drops what mpirun adds after that.
type relay struct {
	out          io.Writer
	render       func(jsonLine []byte) // as the user asked for them
	showProgress bool                  // the user asked for the progress lines
	columns      func() int            // of the terminal; nil for no bar
	warned       map[string]bool       // by this run or an earlier one
	broken       chan struct{}         // closed when a rank is lost or stopped

	lock     sync.Mutex
	partial  []byte
	bar      bar
	barShown bool
	failure  *report.Line
	summary  string // shown in the bar's place, after the last of the results
	inBanner bool
}

const (
	longestLine = 1 << 20
	barInterval = 200 * time.Millisecond
)

func (r *relay) Write(data []byte) (int, error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.partial = append(r.partial, data...)
	for {
		end := bytes.IndexByte(r.partial, '\n') + 1
		if end == 0 {
			if len(r.partial) < longestLine {
				return len(data), nil
			}
			end = len(r.partial)
		}
		r.pass(r.partial[:end])
		r.partial = r.partial[end:]
	}
}

func (r *relay) pass(text []byte) {
	line, isLog := report.ParseLine(text)
	isLog = isLog && line.Level != "" && line.Message != "" // a job's commands may write JSON too
	onlyWithProgress := line.Event == report.EventProgress || line.Event == report.EventDone && line.Level == "info"
	switch {
	case isLog && onlyWithProgress:
		if line.Event == report.EventProgress {
			r.bar.update(line.Progress, time.Now())
		} else {
			r.summary = line.Message
		}
		if r.showProgress && r.columns == nil {
			r.render(text)
		}
	case isLog && line.Level == "warn" && r.warned[line.Message]: // once is enough
	case isLog:
		if line.Level == "warn" {
			r.warned[line.Message] = true
		}
		if line.Level == "error" && (r.failure == nil || !r.failure.Retry) {
			r.failure = &line
			if line.Retry {
				close(r.broken)
			}
		}
		r.eraseBar()
		r.render(text)
	case bytes.Contains(text, []byte(": Forwarding signal ")): // the launcher's own
	case r.failure == nil || !r.isMPIRunNoise(strings.TrimSpace(string(text))):
		r.eraseBar()
		_, _ = r.out.Write(text)
	}
}

// isMPIRunNoise knows the ways in which mpirun and srun say that a rank has exited.
func (r *relay) isMPIRunNoise(line string) bool {
	if isRule(line) {
		r.inBanner = !r.inBanner
		return true
	}
	return r.inBanner || line == "" || mpirunRemark.MatchString(line)
}

var mpirunRemark = regexp.MustCompile(`^(srun:|slurmstepd|mpirun:|\[(mpiexec@|proxy:|warn\]|[\w.-]+:\d+\]))`)

// isRule reports whether a line opens or closes one of mpirun's banners.
func isRule(line string) bool { return len(line) >= 40 && strings.Trim(line, "-=") == "" }

// animate keeps the bar up to date until ctx ends.
func (r *relay) animate(ctx context.Context) {
	for ticks := time.Tick(barInterval); ; {
		select {
		case <-ticks:
			r.drawBar()
		case <-ctx.Done():
			r.endBar()
			return
		}
	}
}

func (r *relay) drawBar() {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.columns != nil && r.failure == nil {
		fmt.Fprint(r.out, "\r", r.bar.line(time.Now(), r.columns()), "\x1b[K")
		r.barShown = true
	}
}

func (r *relay) eraseBar() {
	if r.barShown {
		fmt.Fprint(r.out, "\r\x1b[K")
		r.barShown = false
	}
}

// endBar removes the bar for good.
func (r *relay) endBar() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.eraseBar()
	if r.columns != nil {
		r.columns, r.showProgress = nil, false
	}
}

func (r *relay) close() {
	r.endBar()
	if len(r.partial) > 0 {
		r.pass(r.partial)
	}
}

// silence drops all that follows, when the job is being ended on purpose.
func (r *relay) silence() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.out, r.render = io.Discard, func([]byte) {}
}
