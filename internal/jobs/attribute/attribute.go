// Package attribute names the likely author of each document by cosine Delta: the
// angle between its rates of the most frequent words and each author's, once
// every word's rate is standardised over the training documents.
package attribute

import (
	"fmt"
	"strings"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

// Options say what the authors are learnt from and how.
type Options struct {
	Rule  *words.Rule
	Input input.Options

	Train       []string // as compare takes its groups
	Features    int
	LeaveOneOut bool
	Evidence    int  // words in the column of that name; 0 leaves it out
	Strangeness bool // adds that column
}

// attribution is one run of the job.
type attribution struct {
	Options
	job    *engine.Job
	corpus *groups.Corpus
	limit  float64 // of the distance from an author
}

// Run attributes the inputs or, with LeaveOneOut, each training document.
func Run(job *engine.Job, inputs []string, options Options) (err error) {
	a := &attribution{Options: options, job: job}
	training := a.Input
	training.SpoolFolder = job.Tmp() // it is read more than once
	if a.corpus, err = groups.List(job, a.Train, training); err != nil {
		return err
	}
	var questioned *input.Plan
	if !a.LeaveOneOut {
		a.Input.GroupField = ""
		if questioned, err = job.List(inputs, a.Input); err != nil {
			return err
		}
	}
	m, profiles, err := a.train()
	if err != nil {
		return err
	}
	if a.limit, err = a.findLimit(m, profiles); err != nil {
		return err
	}
	if a.LeaveOneOut {
		return a.write(inRound(leftOutVerdictsStage, m.round), m, profiles)
	}
	profiles = a.profiles(questionedStage, questioned, m.words, func(*input.Document) string { return "?" })
	return a.write(verdictsStage, m, profiles)
}

func (a *attribution) write(stage engine.StageID, m *model, profiles *engine.Dataset) error {
	verdicts := profiles.Then(stage, engine.Order{Cut: engine.CutAnywhere}, func(t *engine.Task, in *engine.Records) error {
		return a.judgeAll(t, in, m)
	}).Keep()
	remarks, err := gatherRemarks(verdicts)
	if err != nil {
		return err
	}
	err = verdicts.Write(a.schema(), func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for in.Next() {
			a.writeRow(out, decodeVerdict(in.Value()))
		}
		return nil
	})
	if err == nil {
		a.log(remarks)
	}
	return err
}

// largestBatch is how many documents meet a panel while it is in the cache.
const largestBatch = 16

func (a *attribution) judgeAll(t *engine.Task, in *engine.Records, m *model) error {
	judges := make([]*judge, min(largestBatch, 1+len(m.panels)/8)) // so they are small beside the model
	for i := range judges {
		judges[i] = &judge{subject: m.newSubject(a.LeaveOneOut), size: a.Features}
	}
	ids := make([][]byte, len(judges))
	for judged, isFull := 0, true; isFull && t.Err() == nil; {
		n := 0
		for ; n < len(judges) && in.NextGroup(); n++ {
			ids[n] = append(ids[n][:0], in.Group()...)
			judges[n].begin(readProfile(in))
		}
		isFull = n == len(judges)
		m.rank(judges[:n])
		for i, j := range judges[:n] {
			evidence := a.Evidence
			if evidence == 0 && judged < loggedDocuments {
				evidence = loggedWords
			}
			v := a.verdictOf(t, j, evidence)
			t.Emit(ids[i], v.encode())
			judged++
		}
	}
	return t.Err()
}

// verdictOf gives that many words as evidence.
func (a *attribution) verdictOf(t *engine.Task, j *judge, evidence int) (v verdict) {
	v.Document, v.Actual = j.profile.name, j.profile.author
	t.Count(judgedCounter, 1)
	if j.err != nil {
		t.Warn(j.err.Error(), fmt.Sprintf("%s is not attributed: %v", v.Document, j.err))
		return v
	}
	first := j.leaders[0]
	v.Author, v.Score = j.authors[first.author].name, first.score
	v.strangeness = j.distance(first.author, a.Features) / a.limit
	if v.isStranger() {
		t.Count(strangersCounter, 1)
	}
	if len(j.leaders) > 1 {
		second := j.leaders[1]
		v.RunnerUp, v.Margin = j.authors[second.author].name, v.Score-second.score
		v.Evidence = strings.Join(j.evidence(first, second, evidence), " ")
	}
	if a.LeaveOneOut && v.Author == v.Actual {
		t.Count(rightCounter, 1)
	} else if a.LeaveOneOut && j.documentsBy(j.heldFrom) == 0 {
		t.Warn("alone", fmt.Sprintf("%s is the only document by %s, so that author cannot be named for it", v.Document, v.Actual))
	}
	return v
}
