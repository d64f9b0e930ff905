package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/report"
)

func (m *metrics) tally(plan int) *input.Tally {
	if m.Inputs == nil {
		m.Inputs = map[int]*input.Tally{}
	}
	if m.Inputs[plan] == nil {
		m.Inputs[plan] = new(input.Tally)
	}
	return m.Inputs[plan]
}

// Tally returns where a reader notes what it meets in the current split of a plan.
func (t *Task) Tally(plan int) *input.Tally { return t.metrics.tally(plan) }

// inputs returns the tally of all plans, each of which counts once however many stages have read it.
func (stages metricsByStage) inputs() *input.Tally {
	var byPlan metrics
	for _, stage := range stages {
		for plan, tally := range stage.Inputs {
			byPlan.tally(plan).AddPass(tally)
		}
	}
	total := new(input.Tally)
	for _, tally := range byPlan.Inputs {
		total.Add(tally)
	}
	return total
}

// tableFields is what the headers of a job's tables say of the fields of --where.
type tableFields struct {
	input.Tally
	unsure []string
}

// NoteTable tells the job of a table, so that --where may name a field of any that it opens before it maps.
func (j *Job) NoteTable(table *input.Table) {
	j.tables.Add(&table.Fields)
	j.tables.unsure = append(j.tables.unsure, table.Unsure...)
}

// checkFields refuses a field that nothing has, of all that is opened or read so far.
func (j *Job) checkFields() error {
	var all input.Tally
	all.Add(&j.tables.Tally)
	for _, name := range j.tables.unsure {
		delete(all.Missed, name)
	}
	all.Add(j.metrics.inputs())
	return all.Check()
}

// reportInputs fills in the report, and adds the warnings that take the whole input to tell.
func (stages metricsByStage) reportInputs(r *report.Report) {
	total := stages.inputs()
	r.Documents, r.Files = total.Documents, map[string]int64{}
	maps.Copy(r.Files, total.Files)
	for id, stage := range stages {
		if stage.Inputs == nil {
			continue
		}
		for _, file := range total.Wordless() {
			stage.warn(input.NoWords, warning{Message: input.NoWordsIn(file), Count: 1})
		}
		if doubt := total.Doubt(); doubt != "" {
			stage.warn("doubt", warning{Message: doubt, Count: 1})
		}
		stages[id] = stage
	}
}

// describeInputs returns the summary's words on the files, for a job that has read some.
func describeInputs(r *report.Report) string {
	if len(r.Files) == 0 {
		return ""
	}
	var files []string
	for _, format := range slices.Sorted(maps.Keys(r.Files)) {
		files = append(files, fmt.Sprintf("%d %s", r.Files[format], format))
	}
	return fmt.Sprintf("files: %s, documents: %d, ", strings.Join(files, " + "), r.Documents)
}
