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
	columns := []output.Column{{Name: "left", Type: word}, {Name: "right", Type: word}, {Name: "value", Type: value}}
	schema := output.Schema{Columns: columns}
	if m.job.Output().Format() == output.MatrixMarket {
		schema.Preamble = func(cells int64) []byte {
			return fmt.Appendf(nil, "%%%%MatrixMarket matrix coordinate %s general\n%d %[2]d %d\n",
				field, m.vocabulary.size(), cells)
		}
	}
	return schema
}

const heldCells = 256

// cellWriter turns sums into the chosen measure, and writes them. It works on
// many cells at a time, so that the cache misses of their words overlap.
type cellWriter struct {
	*matrixJob
	out       *output.Rows
	marginals *marginals
	rowSum    float64 // of the current row, for relative frequencies

	cells   [heldCells]cell
	held    int
	values  [heldCells]float64
	encoded []byte
}

type cell struct {
	left, right uint32
	sum         amount
	rowSum      float64
}

func (w *cellWriter) add(left, right uint32, sum amount) {
	w.cells[w.held] = cell{left, right, sum, w.rowSum}
	w.held++
	if w.held == len(w.cells) {
		w.flush()
	}
}

func (w *cellWriter) flush() {
	cells, values := w.cells[:w.held], w.values[:0]
	w.held = 0
	if !w.writesIntegers() {
		cells, values = w.measure(cells, values)
	}
	if !w.writesIDs() {
		touchWords(w.vocabulary, cells)
	}
	switch format := w.job.Output().Format(); {
	case format == output.GloVe:
		w.encoded = appendGloVe(w.encoded[:0], cells, values)
		w.out.Raw(w.encoded, len(cells))
	case format == output.TSV && !w.vocabulary.hasBreaks:
		w.writeTSV(cells, values)
	default:
		w.writeAny(cells, values)
	}
}

// writeAny writes cells with their values, or with their sums if there are none.
func (w *cellWriter) writeAny(cells []cell, values []float64) {
	ids := w.writesIDs()
	for i, c := range cells {
		if ids {
			w.out.Int(int64(c.left) + 1)
			w.out.Int(int64(c.right) + 1)
		} else {
			w.out.Text(w.vocabulary.word(c.left))
			w.out.Text(w.vocabulary.word(c.right))
		}
		if len(values) == 0 {
			w.out.Int(int64(c.sum.low))
		} else {
			w.out.Float(values[i])
		}
		w.out.EndRow()
	}
}

// measure returns the cells that are to be written, and appends their values.
func (w *cellWriter) measure(cells []cell, values []float64) ([]cell, []float64) {
	switch w.Measure {
	case Count:
		for _, c := range cells {
			values = append(values, c.sum.float()/float64(w.window.unit))
		}
	case Relative:
		for _, c := range cells {
			values = append(values, c.sum.float()/c.rowSum)
		}
	default:
		keepsAll := w.Measure == PMI
		for _, c := range cells {
			if pmi := w.marginals.pmi(c.left, c.right, c.sum.float()); pmi > 0 || keepsAll {
				cells[len(values)] = c
				values = append(values, pmi)
			}
		}
	}
	return cells[:len(values)], values
}

// touchWords loads the right-hand words into the cache.
//
//go:noinline
func touchWords(v *vocabulary, cells []cell) (sum byte) {
	for i := range cells {
		sum += v.text[v.entries[cells[i].right].start]
	}
	return sum
}
