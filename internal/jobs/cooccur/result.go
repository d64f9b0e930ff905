package cooccur

import (
	"fmt"

	"github.com/rankfold/rankfold/internal/output"
)

// writesIDs reports whether the result names words by their ids.
func (m *matrixJob) writesIDs() bool {
	format := m.job.Output().Format()
	return format == output.MatrixMarket || format == output.GloVe
}

func (m *matrixJob) writesIntegers() bool {
	return m.Measure == Count && !m.Harmonic && m.job.Output().Format() != output.GloVe
}

func (m *matrixJob) schema() output.Schema {
	word, value, field := output.Text, output.Float, "real"
	if m.writesIDs() {
		word = output.Int
	}
	if m.writesIntegers() {
		value, field = output.Int, "integer"
	}
	schema := output.Schema{Columns: []output.Column{{Name: "left", Type: word}, {Name: "right", Type: word}, {Name: "value", Type: value}}}
	if m.job.Output().Format() == output.MatrixMarket {
		schema.Preamble = func(cells int64) []byte {
			return fmt.Appendf(nil, "%%%%MatrixMarket matrix coordinate %s general\n%d %[2]d %d\n", field, m.vocabulary.size(), cells)
		}
	}
	return schema
}

// cellWriter turns sums into the chosen measure, and writes them.
type cellWriter struct {
	out        *output.Rows
	vocabulary *vocabulary
	marginals  *marginals
	unit       float64

	ids, integers           bool
	relative, pmi, positive bool

	rowSum float64 // of the current row, for relative frequencies
}

func (m *matrixJob) newCellWriter(out *output.Rows, marginals *marginals) *cellWriter {
	return &cellWriter{
		out: out, vocabulary: m.vocabulary, marginals: marginals, unit: float64(m.window.unit),
		ids: m.writesIDs(), integers: m.writesIntegers(),
		relative: m.Measure == Relative, pmi: m.needsMarginals(), positive: m.Measure == PositivePMI,
	}
}

func (w *cellWriter) write(left, right uint32, sum amount) {
	if w.integers {
		w.writeWords(left, right)
		w.out.Int(int64(sum.low))
		w.out.EndRow()
	} else if value := w.measure(left, right, sum.float()); value > 0 || !w.positive {
		w.writeWords(left, right)
		w.out.Float(value)
		w.out.EndRow()
	}
}

func (w *cellWriter) measure(left, right uint32, sum float64) float64 {
	switch {
	case w.relative:
		return sum / w.rowSum
	case w.pmi:
		return w.marginals.pmi(left, right, sum)
	}
	return sum / w.unit
}

func (w *cellWriter) writeWords(left, right uint32) {
	if w.ids {
		w.out.Int(int64(left) + 1)
		w.out.Int(int64(right) + 1)
	} else {
		w.out.Text(w.vocabulary.word(left))
		w.out.Text(w.vocabulary.word(right))
	}
}
