// Package find counts given phrases, and lists their documents or their matches in context.
package find

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/pages"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

// The stages, whose ids checkpoints hold.
const (
	searchStage engine.StageID = 1
	sampleStage engine.StageID = 2
)

// One reading gives all kinds of record that the rows and the page need. A key starts
// with its kind. Without --group-field a group takes no bytes.
//
//	kind           rest of the key                       value
//	countRecord    group | 0                             words | documents
//	countRecord    group | phrase + 1                    count | documents
//	countRecord    group | phrase + 1 | ID               count | 0, for a document that is cut
//	documentRecord group | phrase + 1 | ID | name        count
//	lineRecord     place                                 name | left | match | right
//	sampleRecord   group | phrase | hash | place         the same
//	pageRecord     phrase | hash | place                 the same
//
// A place is group | ID | position | phrase.
const (
	countRecord byte = iota + 1
	documentRecord
	lineRecord
	sampleRecord
	pageRecord
)

const phraseSize = 4

type options struct {
	queries []query
	rule    *words.Rule
	input   input.Options
	groups  groups.ByField

	byDocument, lines bool
	width             int
	sample            int    // 0 is all
	html              string // the page's path
}

func (o *options) quotes() bool { return o.lines || o.html != "" }

// search is one run of the job.
type search struct {
	options
	job     *engine.Job
	plan    *input.Plan
	phrases phrases
}

func run(job *engine.Job, inputs []string, o options) (err error) {
	s := &search{options: o, job: job, phrases: phrases{Set: phrase.NewSet(job.Memory()), job: job, rule: o.rule}}
	defer s.phrases.Close()
	if err := s.prepare(); err != nil {
		return err
	}
	if s.plan, err = job.List(inputs, s.input); err != nil {
		return err
	}
	found := job.Map(searchStage, s.plan, engine.Order{Combine: wordcount.Summed.Combine, Group: s.keptTogether}, s.newMapper)
	if s.html != "" {
		if err := s.writePage(found.Keep()); err != nil {
			return err
		}
	}
	switch {
	case s.lines && s.sample > 0:
		return s.writeLines(found.Then(sampleStage, engine.Order{Cut: engine.CutAnywhere}, s.drawSample))
	case s.lines:
		return s.writeLines(found)
	case s.byDocument:
		return s.writeDocuments(found)
	}
	return s.writeCounts(found)
}

func (s *search) prepare() error {
	s.input.WholeDocuments = s.quotes() // a position counts from the document's start
	if err := s.groups.Prepare(&s.input); err != nil {
		return err
	}
	if err := pages.CheckPath(s.job, s.html); err != nil {
		return err
	}
	return s.phrases.load(s.queries)
}

// keptTogether returns the size of the start that a key shares with those that its rows depend on.
func (s *search) keptTogether(key []byte) int {
	switch key[0] {
	case countRecord:
		return 1 + s.groups.KeySize(key[1:])
	case sampleRecord:
		return 1 + s.groups.KeySize(key[1:]) + phraseSize
	}
	return len(key)
}

// cutCountKey reads the key of a countRecord or documentRecord. The phrase of a group's size is -1.
func (s *search) cutCountKey(key []byte) (group []byte, phrase int, document []byte) {
	end := 1 + s.groups.KeySize(key[1:])
	return key[1:end], int(binary.BigEndian.Uint32(key[end:])) - 1, key[end+phraseSize:]
}

func (s *search) schema(columns ...output.Column) output.Schema {
	first := []output.Column{{Name: "phrase", Type: output.Text}}
	if s.groups.IsSet() {
		first = []output.Column{groups.Column, first[0]}
	}
	return output.Schema{Header: true, Columns: append(first, columns...)}
}

// startRow writes the group with whose key key starts, and the phrase.
func (s *search) startRow(out *output.Rows, key []byte, phrase int) {
	if s.groups.IsSet() {
		out.Text(groups.Name(key))
	}
	out.String(s.phrases.names[phrase])
}

func (s *search) writeDocuments(found *engine.Dataset) error {
	schema := s.schema(output.Column{Name: "document", Type: output.Text}, output.Column{Name: "count", Type: output.Int})
	return found.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for in.Next() {
			if in.Key()[0] != documentRecord {
				continue
			}
			group, phrase, document := s.cutCountKey(in.Key())
			_, document = input.CutID(document)
			name, _ := codec.CutText(document)
			s.startRow(out, group, phrase)
			out.Text(name)
			out.Int(int64(wordcount.Amount(in.Value())))
			out.EndRow()
		}
		return nil
	})
}
