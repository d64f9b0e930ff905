package count

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// nameMark stands between a word and a document's name, which may be empty.
const nameMark = 1

// cellSink emits the count of each word in each document, under the key (word,
// name). The key (word) alone sorts first, and has the word's total.
type cellSink struct {
	task       *engine.Task
	totals     bool
	listsAll   bool // every document has the empty word, so that none is missed
	name       string
	key, value []byte
}

func (s *cellSink) Begin(document *input.Document) {
	if s.name = document.Name(); s.listsAll {
		s.Add(nil, 0)
	}
}

func (s *cellSink) Add(word []byte, n uint64) {
	s.key, s.value = codec.AppendText(s.key[:0], word), wordcount.AppendAmount(s.value[:0], n)
	if s.totals {
		s.task.Emit(s.key, s.value)
	}
	s.key = append(append(s.key, nameMark), s.name...)
	s.task.Emit(s.key, s.value)
}

func (*cellSink) End()   {}
func (*cellSink) Close() {}

// nextWord moves to the next word that reaches MinCount, or to the empty word.
// NextInGroup then gives its cells.
func (c counting) nextWord(in *engine.Records) (word []byte, found bool) {
	for in.NextGroup() {
		word, _ = codec.CutText(in.Group())
		if c.MinCount <= 1 || in.NextInGroup() && (wordcount.Amount(in.Value()) >= c.MinCount || len(word) == 0) {
			return word, true
		}
	}
	return nil, false
}

func documentName(in *engine.Records) []byte { return in.Key()[len(in.Group())+1:] }

func (c counting) writeByDocument() error {
	matrix := c.job.Output().Format() == output.MatrixMarket
	cells := wordcount.MapDocuments(c.job, cellsStage, c.plan, c.Rule, c.Ngram, wordcount.ByWord, func(t *engine.Task) wordcount.DocumentSink {
		return &cellSink{task: t, totals: c.MinCount > 1, listsAll: matrix}
	})
	if matrix {
		return c.writeMatrix(cells.Keep())
	}
	columns := []output.Column{{Name: "word", Type: output.Text}, {Name: "document", Type: output.Text}, {Name: "count", Type: output.Int}}
	return cells.Write(output.Schema{Columns: columns}, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for word, found := c.nextWord(in); found; word, found = c.nextWord(in) {
			for in.NextInGroup() {
				out.Text(word)
				writeRow(out, documentName(in), in.Value())
			}
		}
		return nil
	})
}
