package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rankfold/rankfold/internal/cluster"
)

// tally is what some work leaves besides its records. Checkpoints store it.
type tally struct {
	InputBytes int64              `json:"input_bytes,omitempty"`
	Counters   map[string]int64   `json:"counters,omitempty"`
	Warnings   map[string]warning `json:"warnings,omitempty"` // by topic

	unit int // of the work under way
}

// warning stands for all on its topic, by the one that comes first in the input.
type warning struct {
	Message string `json:"message,omitempty"` // "" if the topic is a format for Count
	Count   int64  `json:"count"`
	Unit    int    `json:"unit"`
	Least   int64  `json:"least,omitempty"` // the total below which it is not logged
	// Subjects count once each, however many splits meet them.
	Subjects map[string]bool `json:"subjects,omitempty"`
}

func (w warning) total() int64 { return w.Count + int64(len(w.Subjects)) }

func (t *tally) count(name string, n int64) {
	if t.Counters == nil {
		t.Counters = map[string]int64{}
	}
	t.Counters[name] += n
}

func (t *tally) warn(topic string, next warning) {
	if t.Warnings == nil {
		t.Warnings = map[string]warning{}
	}
	first, seen := t.Warnings[topic]
	if !seen {
		first.Subjects = map[string]bool{}
	}
	if !seen || next.Unit < first.Unit {
		first.Message, first.Unit = next.Message, next.Unit
	}
	first.Count, first.Least = first.Count+next.Count, next.Least
	maps.Copy(first.Subjects, next.Subjects)
	t.Warnings[topic] = first
}

func (t *tally) add(other tally) {
	t.InputBytes += other.InputBytes
	for name, n := range other.Counters {
		t.count(name, n)
	}
	for topic, w := range other.Warnings {
		t.warn(topic, w)
	}
}

// Counter returns the task's part of a named counter, to add to.
func (t *Task) Counter(name string) *int64 {
	count := t.counters[name]
	if count == nil {
		count = new(int64)
		t.counters[name] = count
	}
	return count
}

// Count adds n to a named counter.
func (t *Task) Count(name string, n int64) { *t.Counter(name) += n }

// Warn notes a warning. The job logs the first on each topic, and how many there
// were in all.
func (t *Task) Warn(topic, message string) {
	t.tally.warn(topic, warning{Message: message, Count: 1, Unit: t.tally.unit})
}

// WarnOf is Warn for a subject, such as a large file, that many splits may meet.
func (t *Task) WarnOf(topic, subject, message string) {
	t.tally.warn(topic, warning{Message: message, Unit: t.tally.unit, Subjects: map[string]bool{subject: true}})
}

// WarnCount adds n to a warning whose format has one %d, for the job's total.
func (t *Task) WarnCount(format string, n int64) { t.WarnCountFrom(0, format, n) }

// WarnCountFrom is WarnCount for a warning that is logged only if the job's total
// reaches least.
func (t *Task) WarnCountFrom(least int64, format string, n int64) {
	if n > 0 {
		t.tally.warn(format, warning{Count: n, Least: least})
	}
}

// Counters returns the sums, over all ranks, of the stages that have run.
func (j *Job) Counters() map[string]int64 {
	total := tally{Counters: map[string]int64{}}
	for _, stage := range j.tallies {
		total.add(stage)
	}
	return total.Counters
}

// shareTally gives every rank the whole tally of a stage.
func (j *Job) shareTally(stage StageID, own tally) error {
	byRank, err := cluster.GatherValues(j.ctx, j.comm, own)
	if err != nil {
		return err
	}
	var total tally
	for _, part := range byRank {
		total.add(part)
	}
	j.tallies[stage], err = cluster.BroadcastValue(j.ctx, j.comm, total)
	return err
}

// logWarnings takes each topic from the stage that met it most often, since
// several passes over one input meet the same things.
func (j *Job) logWarnings() {
	worst := map[string]warning{}
	for _, stage := range slices.Sorted(maps.Keys(j.tallies)) {
		for topic, w := range j.tallies[stage].Warnings {
			if w.total() >= w.Least && w.total() > worst[topic].total() {
				worst[topic] = w
			}
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(worst)) {
		w := worst[topic]
		if w.Message == "" {
			w.Message = fmt.Sprintf(topic, w.Count)
		} else if w.total() > 1 {
			w.Message += fmt.Sprintf(" (%d in all)", w.total())
		}
		j.Log().Warn().Msg(w.Message)
	}
}
