// Package overlap measures how much of a test set a corpus holds.
//
// Every rank holds the test set's words (testset.go, portion.go), an index of their runs
// (index.go, search.go), and which items have each run (owners.go). Mappers note the runs
// that each document holds (hits.go), and those become a row for each item (totals.go).
// A test set that --memory cannot hold is taken in portions, with a pass over the inputs for each.
package overlap

import (
	"errors"
	"fmt"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/clean"
	"github.com/rankfold/rankfold/internal/words"
)

type options struct {
	against, againstFields []string
	againstID              string
	ngram, minWords        int
	words                  *words.Rule
	input                  input.Options
	clean                  clean.Options
}

// The report's counters.
const (
	itemsCounter      = "items"
	itemsFoundCounter = "items_found"
)

func run(job *engine.Job, inputs []string, o options) error {
	testPlan, err := job.List(o.against, o.ofTestSet())
	if err != nil {
		return fmt.Errorf("--against: %w", err)
	}
	plan, err := job.List(inputs, o.input)
	if err != nil {
		return err
	}
	copied, err := o.clean.Open(job, plan)
	if err != nil {
		return err
	}
	if err := job.RefuseReplacing(testPlan); err != nil {
		return err
	}
	warnOfSharedFile(job, testPlan, plan)
	warnOfTable(job, testPlan)
	s := &search{
		options: o, job: job, plan: plan, testSet: readTestSet(job, testPlan, o.words),
		rows: job.NewUnion(rowsStage, byItem), dropped: job.NewUnion(droppedStage, byDocument),
	}
	for !s.isDone {
		if err := s.passOverInputs(); err != nil {
			return err
		}
	}
	s.testSet.Drop()
	if err := copied.Write(cleanStage, s.dropped.Dataset()); err != nil {
		return err
	}
	return s.rows.Dataset().Write(schema, writeRows)
}

// search is the job between its passes.
type search struct {
	options
	job           *engine.Job
	plan          *input.Plan
	testSet       *engine.Dataset
	rows, dropped engine.Union

	passes, items    int // so far
	hasWords, isDone bool
}

func (s *search) passOverInputs() error {
	p, err := loadPortion(s.job, s.testSet, s.items)
	defer p.close()
	if err == nil {
		err = s.check(p)
	}
	if err != nil {
		return err
	}
	stages := stagesOf(s.passes)
	s.passes, s.items, s.isDone = s.passes+1, s.items+len(p.items), !p.isFull
	s.job.Uses(p.fingerprint())
	x := newIndex(p, s.ngram, s.minWords)
	defer x.close()

	items := s.job.Map(stages.items, engine.Numbered(1), byItem, func(t *engine.Task) (engine.Mapper, error) {
		return itemMapper{x, t}, nil
	}).Independent()
	if err := s.rows.Add(items); err != nil {
		return err
	}
	hits := s.job.Map(stages.hits, s.plan, byHit, func(t *engine.Task) (engine.Mapper, error) {
		return newHitMapper(t, x, s.plan, s.options), nil
	}).Independent().Keep()
	defer hits.Drop()
	if err := s.rows.Add(hits.Then(stages.totals, byItem, x.emitTotals)); err != nil || !s.clean.IsSet() {
		return err
	}
	return s.dropped.Add(hits.Then(stages.dropped, byDocument, emitDropped))
}

// check refuses what a portion shows to be hopeless.
func (s *search) check(p *portion) error {
	if s.hasWords = s.hasWords || p.lexicon.Len() > 0; !s.hasWords && !p.isFull {
		return errors.New("the test set has no words; check --against, and name the field of its text with --against-field")
	}
	if !p.isFull || s.passes > 0 {
		return nil
	}
	for _, file := range s.plan.Files() {
		if file.Stream {
			return fmt.Errorf("the test set does not fit --memory %v at once, and %s cannot be read again; "+
				"raise --memory, or save the input to a file first", s.job.MemoryLimit(), file.Name())
		}
	}
	s.job.LogOnce().Info().Msgf("--memory %v holds about %d items of the test set at a time, and the inputs are "+
		"read once for each such portion; more memory would be faster", s.job.MemoryLimit(), len(p.items))
	return nil
}
