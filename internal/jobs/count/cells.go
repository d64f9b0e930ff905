package count

import (
	"math"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// nameMark stands between a word and a document's name, which may be empty.
const nameMark = 1

// byName is the order of cells whose keys start with a word or a name, and are all different.
var byName = engine.Order{Group: codec.TextSize}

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
		Sizes:  matrix || c.needsRowCount(), // so that no document is missed
	}).Independent()
	documents, err := c.countRows(cells)
	if err != nil {
		return err
	}
	if matrix {
		return c.writeMatrix(cells.Keep(), documents)
	}
	if c.TFIDF {
		return c.scaleByWord(cells, documents).Write(c.cellSchema(), c.writeScaled)
	}
	return cells.Write(c.cellSchema(), func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		return c.eachColumn(in, documents, func(word []byte, cells cellSeq) {
			if len(word) == 0 {
				return
			}
			for name, count := range cells {
				out.Text(word)
				out.Text(name[1:])
				c.endCellRow(out, count)
			}
		})
	})
}

func (o *Options) cellSchema() output.Schema {
	return output.Schema{
		Columns: []output.Column{{Name: "word", Type: output.Text}, {Name: "document", Type: output.Text}, o.cellColumn()},
	}
}

func (o *Options) cellColumn() output.Column {
	if o.TFIDF {
		return output.Column{Name: "tfidf", Type: output.Float}
	}
	return output.Column{Name: "count", Type: output.Int}
}

func (o *Options) endCellRow(out *output.Rows, value uint64) {
	if o.TFIDF {
		out.Float(math.Float64frombits(value))
	} else {
		out.Int(int64(value))
	}
	out.EndRow()
}

func (o *Options) needsRowCount() bool { return o.TFIDF || o.limitsByShare() }

// countRows returns how many names the documents have, or 0 if nothing depends on that.
func (c counting) countRows(cells *engine.Dataset) (uint64, error) {
	if !c.needsRowCount() {
		return 0, nil
	}
	total, err := c.sumOver(rowCountStage, cells.Keep(), 1, func(in *engine.Records, sums []int64) {
		if !in.NextGroup() || !isEmptyWord(in.Group()) {
			return
		}
		for name := range cellsOf(in) {
			sums[0] += int64(min(len(name), 1)) // the total has no name
		}
	})
	if err != nil {
		return 0, err
	}
	return uint64(total[0]), nil
}

func isEmptyWord(field []byte) bool { return len(field) == 1 }

// eachColumn visits the empty word and each word that is kept, given the number of all
// documents. A cell's name still has its mark.
func (c counting) eachColumn(in *engine.Records, documents uint64, visit func(word []byte, cells cellSeq)) error {
	held, unread := c.newHeldCells(), cellsOf(in)
	defer held.clear()
	var idf float64
	weighed := func(yield func([]byte, uint64) bool) {
		for name, count := range held.all {
			if !yield(name, c.weigh(count, idf)) {
				return
			}
		}
	}
	for in.NextGroup() {
		word, _ := codec.CutText(in.Group())
		isFrequent := c.MinCount <= 1 || in.NextInGroup() && wordcount.Amount(in.Value()) >= c.MinCount
		if len(word) > 0 && (!isFrequent || !c.lists(word)) {
			continue
		}
		if !c.weighsColumns() {
			visit(word, unread)
			continue
		}
		var holding uint64
		held.clear()
		for name, count := range unread {
			held.add(name, count)
			holding++
		}
		if len(word) == 0 {
			idf = 0
			visit(word, weighed)
		} else if c.allows(holding, documents) {
			idf = inverseFrequency(holding, documents)
			visit(word, weighed)
		}
	}
	return held.err
}
