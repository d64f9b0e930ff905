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
	if matrix {
		if isWritten, err := c.writeMatrixByRows(); isWritten || err != nil {
			return err
		}
	}
	c.job.Uses(matrix)
	cells := wordcount.CountByLabel(c.job, cellsStage, c.Grams, wordcount.Labelling{
		Label: func(label []byte, document *input.Document) ([]byte, bool) {
			return append(append(label, nameMark), document.Name()...), true
		},
		Totals: c.MinCount > 1,
		Sizes:  matrix, // so that no document is missed
	}).Independent()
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
