package cooccur

import (
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/output"
)

// writesIDs reports whether the result names words by their ids.
func (m *matrixJob) writesIDs() bool { return hasIDs(m.job.Output().Format()) }

func hasIDs(format string) bool { return format == output.MatrixMarket || format == output.GloVe }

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
	if m.WithCount && m.Harmonic {
		columns = append(columns, output.Column{Name: "count", Type: output.Float})
	} else if m.WithCount {
		columns = append(columns, output.Column{Name: "count", Type: output.Int})
	}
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
	encoded []byte

	budget *memory.Budget
	best   []cell // of the current row, with --top
	isCut  bool   // the first Top of those are in order
}

type cell struct {
	left, right   uint32
	sum           amount
	rowSum, value float64
}

func (w *cellWriter) add(left, right uint32, sum amount) {
	w.cells[w.held] = cell{left: left, right: right, sum: sum, rowSum: w.rowSum}
	w.held++
	if w.held == len(w.cells) {
		w.flush()
	}
}

func (w *cellWriter) flush() {
	cells := w.cells[:w.held]
	w.held = 0
	if w.MinPair > 0 {
		cells = slices.DeleteFunc(cells, func(c cell) bool { return w.window.weigh(c.sum) < w.MinPair })
	}
	switch {
	case w.Top > 0:
		w.rank(w.measure(cells))
	case w.writesIntegers():
		w.encode(cells)
	default:
		w.encode(w.measure(cells))
	}
}

func (w *cellWriter) close() {
	w.flush()
	if w.Top > 0 {
		w.writeBest()
		memory.Free(w.budget, w.best)
	}
}

func (w *cellWriter) encode(cells []cell) {
	if !w.writesIDs() {
		touchWords(w.vocabulary, cells)
	}
	switch format := w.job.Output().Format(); {
	case format == output.GloVe:
		w.encoded = appendGloVe(w.encoded[:0], cells)
		w.out.Raw(w.encoded, len(cells))
	case format == output.TSV && !w.vocabulary.hasBreaks && !w.WithCount:
		w.writeTSV(cells)
	default:
		w.writeAny(cells)
	}
}

func (w *cellWriter) writeAny(cells []cell) {
	ids, integers := w.writesIDs(), w.writesIntegers()
	for _, c := range cells {
		if ids {
			w.out.Int(int64(c.left) + 1)
			w.out.Int(int64(c.right) + 1)
		} else {
			w.out.Text(w.vocabulary.word(c.left))
			w.out.Text(w.vocabulary.word(c.right))
		}
		if integers {
			w.out.Int(int64(c.sum.Low))
		} else {
			w.out.Float(c.value)
		}
		if w.WithCount && w.Harmonic {
			w.out.Float(w.window.weigh(c.sum))
		} else if w.WithCount {
			w.out.Int(int64(c.sum.Low))
		}
		w.out.EndRow()
	}
}

// measure gives the cells their values, and returns those that are to be written.
func (w *cellWriter) measure(cells []cell) []cell {
	switch w.Measure {
	case Count:
		for i := range cells {
			cells[i].value = w.window.weigh(cells[i].sum)
		}
	case Relative:
		for i := range cells {
			cells[i].value = cells[i].sum.Float() / cells[i].rowSum
		}
	default:
		score, sums, unit := associations[w.Measure], w.marginals, float64(w.window.unit)
		for i := range cells {
			c := &cells[i]
			c.value = score(table{c.sum.Float(), sums.rows[c.left], sums.columns[c.right], sums.total, unit})
		}
	}
	if w.Measure == PositivePMI {
		return slices.DeleteFunc(cells, func(c cell) bool { return c.value <= 0 })
	}
	return cells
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
