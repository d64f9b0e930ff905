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
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words"
)

// Options say what the authors are learnt from and how.
type Options struct {
	Rule  *words.Rule
	Input input.Options

	Train       []string // as compare takes its groups
	Features    int
	LeaveOneOut bool
	Evidence    int // words in the column of that name; 0 leaves it out
}

// attribution is one run of the job.
type attribution struct {
	Options
	job    *engine.Job
	corpus *groups.Corpus
}

// verdict is one row of the result. Author or RunnerUp is empty if there is none.
type verdict struct {
	Document, Author, RunnerUp, Evidence, Actual string
	Score, Margin                                float64
}

var verdictCodec = codec.Lazy[verdict]()

// The log has the deciding words of a few documents.
const (
	loggedDocuments = 20
	loggedWords     = 5
)

// Run attributes the inputs or, with LeaveOneOut, each training document.
func Run(job *engine.Job, inputs []string, options Options) (err error) {
	a := &attribution{Options: options, job: job}
	if err := wordcount.AgreeOnRule(job, a.Rule); err != nil {
		return err
	}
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
	if a.LeaveOneOut {
		return a.write(inRound(leftOutVerdictsStage, m.round), m, profiles)
	}
	profiles = a.profiles(questionedStage, questioned, m.words, func(*input.Document) string { return "?" })
	return a.write(verdictsStage, m, profiles)
}

func (a *attribution) write(stage engine.StageID, m *model, profiles *engine.Dataset) error {
	order := engine.Order{Cut: engine.CutAnywhere}
	verdicts := profiles.Then(stage, order, func(t *engine.Task, in *engine.Records) error {
		judge := m.newJudge(a.Features, a.LeaveOneOut)
		for judged := 0; in.NextGroup(); judged++ {
			var p profile
			for in.NextInGroup() {
				p.add(in.Value())
			}
			evidence := a.Evidence
			if evidence == 0 && judged < loggedDocuments {
				evidence = loggedWords
			}
			v := a.judge(t, judge, &p, evidence)
			t.Emit(in.Group(), verdictCodec().Append(nil, &v))
		}
		return nil
	}).Keep()
	if err := a.log(verdicts); err != nil {
		return err
	}
	return verdicts.Write(a.schema(), func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for in.Next() {
			var v verdict
			verdictCodec().Decode(&v, in.Value())
			a.writeRow(out, v)
		}
		return nil
	})
}

// judge attributes one document, and gives that many words as evidence.
func (a *attribution) judge(t *engine.Task, j *judge, p *profile, evidence int) verdict {
	v := verdict{Document: p.name, Actual: p.author}
	ranking, err := j.rank(p)
	t.Count("documents", 1)
	if err != nil {
		t.Warn(err.Error(), fmt.Sprintf("%s is not attributed: %v", p.name, err))
		return v
	}
	v.Author, v.Score = j.authors[ranking[0].author].name, ranking[0].score
	if len(ranking) > 1 {
		v.RunnerUp, v.Margin = j.authors[ranking[1].author].name, v.Score-ranking[1].score
		v.Evidence = strings.Join(j.evidence(ranking[0], ranking[1], evidence), " ")
	}
	if a.LeaveOneOut && v.Author == v.Actual {
		t.Count("documents_right", 1)
	} else if a.LeaveOneOut && j.authors[j.byName[p.author]].documents == 1 {
		t.Warn("alone", fmt.Sprintf("%s is the only document by %s, so that author cannot be named for it", p.name, p.author))
	}
	return v
}

func (a *attribution) log(verdicts *engine.Dataset) error {
	log, sent, logged := a.job.LogOnce(), 0, 0
	err := verdicts.Broadcast(func(_, _ []byte) bool {
		sent++
		return a.Evidence == 0 && sent <= loggedDocuments
	}, func(_, value []byte) error {
		var v verdict
		verdictCodec().Decode(&v, value)
		logged++
		if logged <= loggedDocuments && v.RunnerUp != "" {
			log.Info().Msgf("%s: %s rather than %s, for %s", v.Document, v.Author, v.RunnerUp, v.Evidence)
		}
		return nil
	})
	if err != nil {
		return err
	}
	counters := a.job.Counters()
	if a.Evidence == 0 && counters["documents"] > loggedDocuments {
		log.Info().Msg("for the deciding words of every document, add --evidence 5")
	}
	if a.LeaveOneOut {
		log.Info().Msgf("%d of %d documents are attributed to their own authors",
			counters["documents_right"], counters["documents"])
	}
	return nil
}

func (a *attribution) schema() output.Schema {
	columns := []output.Column{
		{Name: "document", Type: output.Text}, {Name: "author", Type: output.Text}, {Name: "score", Type: output.Float},
		{Name: "runner_up", Type: output.Text}, {Name: "margin", Type: output.Float},
	}
	if a.Evidence > 0 {
		columns = append(columns, output.Column{Name: "evidence", Type: output.Text})
	}
	if a.LeaveOneOut {
		columns = append(columns, output.Column{Name: "actual", Type: output.Text})
	}
	return output.Schema{Columns: columns, Header: true}
}

func (a *attribution) writeRow(out *output.Rows, v verdict) {
	out.String(v.Document)
	writeNamed(out, v.Author, v.Score)
	writeNamed(out, v.RunnerUp, v.Margin)
	if a.Evidence > 0 {
		out.String(v.Evidence)
	}
	if a.LeaveOneOut {
		out.String(v.Actual)
	}
	out.EndRow()
}

func writeNamed(out *output.Rows, name string, figure float64) {
	if name == "" {
		out.Null()
		out.Null()
		return
	}
	out.String(name)
	out.Float(figure)
}
