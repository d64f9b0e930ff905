package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rs/zerolog"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/sortpartition"
)

// metrics are what some work leaves besides its records. Checkpoints store them.
type metrics struct {
	InputBytes int64                `json:"input_bytes,omitempty"`
	Counters   map[string]int64     `json:"counters,omitempty"`
	Warnings   map[string]warning   `json:"warnings,omitempty"` // by topic
	Inputs     map[int]*input.Tally `json:"inputs,omitempty"`   // by Plan.Listing

	Skipped map[string]string `json:"skipped,omitempty"`  // the reasons, by path
	Unread  int64             `json:"unread,omitempty"`   // how many pieces were skipped whole
	MayMend bool              `json:"may_mend,omitempty"` // a file could not be opened, so the work is never resumed
	// Origins is a sum of hashes, of what each split was made from.
	Origins uint64 `json:"origins,string,omitempty"`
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

func (m *metrics) count(name string, n int64) {
	if m.Counters == nil {
		m.Counters = map[string]int64{}
	}
	m.Counters[name] += n
}

func (m *metrics) warn(topic string, next warning) {
	if m.Warnings == nil {
		m.Warnings = map[string]warning{}
	}
	first, seen := m.Warnings[topic]
	if !seen {
		first.Subjects = map[string]bool{}
	}
	if !seen || next.Unit < first.Unit {
		first.Message, first.Unit = next.Message, next.Unit
	}
	first.Count, first.Least = first.Count+next.Count, next.Least
	maps.Copy(first.Subjects, next.Subjects)
	m.Warnings[topic] = first
}

func (m *metrics) add(other metrics) {
	m.InputBytes += other.InputBytes
	m.Origins += other.Origins
	m.Unread += other.Unread
	m.MayMend = m.MayMend || other.MayMend
	for path, reason := range other.Skipped {
		m.skip(path, reason)
	}
	for name, n := range other.Counters {
		m.count(name, n)
	}
	for topic, w := range other.Warnings {
		m.warn(topic, w)
	}
	for plan, tally := range other.Inputs {
		m.tally(plan).Add(tally)
	}
}

// Count adds n to a named counter.
func (t *Task) Count(name string, n int64) { t.metrics.count(name, n) }

// Warn notes a warning. The job logs the first on each topic, and how many there
// were in all.
func (t *Task) Warn(topic, message string) {
	t.metrics.warn(topic, warning{Message: message, Count: 1, Unit: t.unit})
}

// WarnOf is Warn for a subject, such as a large file, that many splits may meet.
func (t *Task) WarnOf(topic, subject, message string) {
	t.metrics.warn(topic, warning{Message: message, Unit: t.unit, Subjects: map[string]bool{subject: true}})
}

// WarnCount adds n to a warning whose format has one %d, for the job's total.
func (t *Task) WarnCount(format string, n int64) { t.WarnCountFrom(0, format, n) }

// WarnCountFrom is WarnCount for a warning that is logged only if the job's total
// reaches least.
func (t *Task) WarnCountFrom(least int64, format string, n int64) {
	if n > 0 {
		t.metrics.warn(format, warning{Count: n, Least: least})
	}
}

// Counters returns the sums, over all ranks, of the stages that have run.
func (j *Job) Counters() map[string]int64 { return j.metrics.sum().Counters }

func sumMetrics(parts []metrics) metrics {
	total := metrics{Counters: map[string]int64{}}
	for _, part := range parts {
		total.add(part)
	}
	return total
}

// finishStage returns the runs of this rank's results, and gives every rank the
// whole metrics of the stage.
func (j *Job) finishStage(stage StageID, results []result) (sortpartition.Runs, error) {
	var total result
	for _, made := range results {
		total.add(made)
	}
	whole, err := cluster.Decide(j.ctx, j.comm, total.metrics, sumMetrics)
	j.metrics[stage] = whole
	if err == nil {
		err = j.checkFields()
	}
	return total.runs, err
}

type metricsByStage map[StageID]metrics

func (stages metricsByStage) sum() metrics { return sumMetrics(slices.Collect(maps.Values(stages))) }

// logWarnings takes each topic from the stage that met it most often, since
// several passes over one input meet the same things.
func (stages metricsByStage) logWarnings(log *zerolog.Logger, judges []Judge) {
	worst := map[string]warning{}
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		for topic, w := range stages[stage].Warnings {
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
		log.Warn().Msg(w.Message)
	}
	for _, judge := range judges {
		if message := judge(stages.highestTotal); message != "" {
			log.Warn().Msg(message)
		}
	}
}

// A Judge makes one warning, or "", of the job's totals for several formats of WarnCountFrom.
type Judge func(total func(format string) int64) string

// WarnBy has a judge speak at the end of the job.
func (j *Job) WarnBy(judge Judge) { j.judges = append(j.judges, judge) }

func (stages metricsByStage) highestTotal(topic string) (highest int64) {
	for _, stage := range stages {
		highest = max(highest, stage.Warnings[topic].total())
	}
	return highest
}
