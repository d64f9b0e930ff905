// Package dedup finds the documents that repeat an earlier one: exactly (exact.go), or
// nearly, by signatures (minhash.go) whose bands link them (near.go) into clusters (clusters.go).
package dedup

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/clean"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

type options struct {
	input  input.Options
	clean  clean.Options
	isNear bool
	banding
	words *words.Rule
}

// The report's counters.
const (
	repeatsCounter  = "repeats"
	clustersCounter = "clusters"
)

func run(job *engine.Job, inputs []string, o options) error {
	o.input.WholeDocuments = true
	plan, err := job.List(inputs, o.input)
	if err != nil {
		return err
	}
	cleaned, err := o.clean.Open(job, plan)
	if err != nil {
		return err
	}
	var repeats *engine.Dataset
	if !o.isNear {
		repeats = exactRepeats(job, plan)
	} else if repeats, err = nearRepeats(job, plan, o); err != nil {
		return err
	}
	if o.clean.IsSet() {
		if err := cleaned.Write(cleanStage, repeats.Keep()); err != nil {
			return err
		}
	}
	columns := []output.Column{{Name: "document", Type: output.Text}, {Name: "original", Type: output.Text}}
	return repeats.Write(output.Schema{Columns: columns, Header: true}, writeRepeats)
}

func writeRepeats(_ *engine.Task, in *engine.Records, out *output.Rows) error {
	for in.NextGroup() {
		for in.NextInGroup() {
			out.Text(in.Value())
		}
		out.EndRow()
	}
	return nil
}

// byDocument orders records whose keys start with a document's ID. Records with one key say the same.
//
// Among repeats, each document has two:
//
//	key       value
//	ID        its name
//	ID | 1    its original's name
var byDocument = engine.Order{Group: idSize, Combine: keepOne}

const originalMark = 1

func keepOne(_, kept, _ []byte) []byte { return kept }

func idSize(key []byte) int {
	_, rest := input.CutID(key)
	return len(key) - len(rest)
}
