package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/report"
)

// mostSkipped bounds the files that the report names. The warnings count them all.
const mostSkipped = 10_000

// Skip notes that a piece of the split was left out, or its end.
func (t *Task) Skip(skip input.Skip) {
	t.metrics.skip(skip.Path, skip.Reason)
	t.metrics.MayMend = t.metrics.MayMend || skip.MayMend
	if skip.IsWhole {
		t.metrics.Unread++
	}
}

func (m *metrics) skip(path, reason string) {
	if m.Skipped == nil {
		m.Skipped = map[string]string{}
	}
	if len(m.Skipped) < mostSkipped {
		m.Skipped[path] = reason
	}
}

func (m metrics) skippedFiles() []report.Skipped {
	files := []report.Skipped{}
	for _, path := range slices.Sorted(maps.Keys(m.Skipped)) {
		files = append(files, report.Skipped{Path: path, Reason: m.Skipped[path]})
	}
	return files
}

// checkSomeWasRead fails for a finished stage that skipped every file.
func (m *mapping) checkSomeWasRead() error {
	sources, isSeveral := m.input.(Sources)
	if !isSeveral {
		sources = Sources{m.input}
	}
	pieces := 0
	for _, source := range sources {
		if plan, ok := source.(*input.Plan); ok {
			pieces += plan.PieceCount()
		}
	}
	whole := m.job.metrics[m.stage]
	if pieces == 0 || whole.Unread < int64(pieces) {
		return nil
	}
	first := whole.skippedFiles()[0]
	return fmt.Errorf("every input file was skipped, so there is no result; the first is %s: %s",
		first.Path, first.Reason)
}
