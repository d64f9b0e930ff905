package run

import (
	"fmt"
	"strings"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/report"
)

// bar turns a job's progress into one line for a terminal.
type bar struct {
	start       time.Time
	now         report.Progress
	first, last reading // of the input, in the phase under way
}

type reading struct {
	at    time.Time
	bytes int64
}

func (b *bar) update(progress report.Progress, at time.Time) {
	b.last = reading{at, progress.DoneBytes}
	// The rate must not count what a checkpoint or an earlier stage had done.
	if progress.Phase != b.now.Phase || progress.DoneBytes < b.now.DoneBytes {
		b.first = b.last
	}
	b.now = progress
}

// line fits into columns, so that it never wraps.
func (b *bar) line(at time.Time, columns int) string {
	phase, done, total := b.now.Phase, b.now.DoneBytes, b.now.TotalBytes
	if phase == "" {
		phase = "starting"
	}
	facts := at.Sub(b.start).Truncate(time.Second).String()
	if total > 0 || done > 0 {
		facts += "  " + b.now.Bytes()
	}
	if gained := b.last.bytes - b.first.bytes; gained > 0 && b.last.at.After(b.first.at) {
		rate := float64(gained) / b.last.at.Sub(b.first.at).Seconds()
		facts += fmt.Sprintf("  %v/s", memory.Size(rate))
		if total > done {
			facts += fmt.Sprintf("  %v left", time.Duration(float64(total-done)/rate+1)*time.Second)
		}
	}
	line := fmt.Sprintf("%-9s ", phase)
	if cells := min(30, columns-60); total > 0 && cells >= 10 {
		filled := int(float64(cells) * min(1, float64(done)/float64(total)))
		line += "[" + strings.Repeat("=", filled) + strings.Repeat(" ", cells-filled) + "] "
	}
	line += facts
	return line[:min(len(line), max(0, columns-1))]
}
