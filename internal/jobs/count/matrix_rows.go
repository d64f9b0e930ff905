package count

import (
	"encoding/binary"
	"math"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/base/sparse"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// mostColumns keeps any row within the size of a record.
const mostColumns = 16 << 20

// writeMatrixByRows is the quick way to a matrix of words. Every rank holds the columns,
// and a pass makes one record of each document. It declines if the vocabulary does not
// fit the memory, and then the cells have to be transposed.
func (c counting) writeMatrixByRows() (isWritten bool, err error) {
	saved, err := c.job.FirstSaved(cellsStage, transposedStage)
	if err != nil || saved != 0 || c.Lengths.Longest() > 1 {
		return false, err
	}
	vocabulary, isHeld := c.listed, false
	if c.listed == nil {
		vocabulary = numbers.NewLexicon(c.job.Memory(), 0)
		defer vocabulary.Close()
		isHeld, err = c.findVocabulary(vocabulary)
	} else if c.MinCount <= 1 {
		isHeld, err = c.fitsEveryRank(int64(vocabulary.Len()), 0)
	}
	if err != nil || !isHeld {
		return false, err
	}
	order := engine.Order{Combine: addRows, ByBytes: true}
	documents := c.job.Map(rowsStage, c.Plan, order, func(t *engine.Task) (engine.Mapper, error) {
		size := vocabulary.Len()
		m := &rowMapper{task: t, counts: memory.Alloc[uint32](t.Memory(), size), present: sparse.NewSet(size)}
		m.isFirstPass = c.listed != nil
		m.scanner = numbers.NewScanner(c.Text, t, numbers.Sink{Number: vocabulary.Find, Begin: m.begin, Add: m.add})
		return m, nil
	})
	return true, c.writeRows(documents.Keep(), vocabulary)
}

// findVocabulary makes a first pass for the words that reach MinCount, and numbers them if they fit.
func (c counting) findVocabulary(vocabulary *numbers.Lexicon) (fits bool, err error) {
	if c.Plan.HasStreams {
		return false, nil
	}
	counts := wordcount.Count(c.job, vocabularyStage, c.Grams).Keep()
	defer counts.Drop()
	isFrequent := func(_, n []byte) bool { return wordcount.Amount(n) >= c.MinCount }
	const words, letters = 0, 1
	total, err := c.sumOver(vocabularySizeStage, counts, 2, func(in *engine.Records, sums []int64) {
		for in.Next() {
			if isFrequent(in.Key(), in.Value()) {
				sums[words]++
				sums[letters] += int64(len(in.Key()))
			}
		}
	})
	if err != nil {
		return false, err
	}
	if fits, err = c.fitsEveryRank(total[words], numbers.LexiconSize(total[words], total[letters])); err != nil || !fits {
		return false, err
	}
	return true, counts.Broadcast(isFrequent, func(word, _ []byte) error {
		vocabulary.Number(word)
		return nil
	})
}

// fitsEveryRank reports whether half of each rank's memory holds so many more bytes, and
// a counter for each column on every thread.
func (c counting) fitsEveryRank(columns, bytes int64) (bool, error) {
	var short int64
	needed := bytes + columns*bytesPerColumn*int64(c.job.Threads())
	if c.weighsColumns() {
		needed += columns * bytesPerWeighedColumn
	}
	if columns > mostColumns || needed > min(c.job.Memory().Available()/2, numbers.LargestLexicon) {
		short = 1
	}
	shortRanks, err := c.job.Comm().Sum(c.job.Context(), short)
	return err == nil && shortRanks[0] == 0, err
}

func (c counting) writeRows(documents *engine.Dataset, vocabulary *numbers.Lexicon) error {
	rows, err := c.label(rowLabelsStage, documents, ".documents", func(in *engine.Records, write func([]byte)) error {
		for in.Next() {
			write(in.Key())
		}
		return nil
	})
	if err != nil {
		return err
	}
	var columns []column
	width := int64(vocabulary.Len())
	if c.weighsColumns() {
		columns = memory.Alloc[column](c.job.Memory(), vocabulary.Len())
		defer memory.Free(c.job.Memory(), columns)
		if width, err = c.weighColumns(columns, documents, uint64(rows.total)); err != nil {
			return err
		}
	}
	if err := c.listColumns(vocabulary, columns); err != nil {
		return err
	}
	schema := c.matrixSchema(rows.total, width)
	return documents.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for row := rows.before[in.Index()] + 1; in.Next(); row++ {
			if c.weighsColumns() {
				c.writeWeighedRow(out, row, in.Value(), columns)
				continue
			}
			for cells := (rowReader{rest: in.Value()}); cells.next(); {
				c.writeCell(out, row, cells.column+1, cells.count)
			}
		}
		return nil
	})
}

// bytesPerColumn is a rowMapper's counter, and its place in the list of those in use.
const bytesPerColumn = 4 + 2*4

// rowMapper emits each document under its name. The value has two uvarints for each
// of its words, by rising column: the column and the count.
type rowMapper struct {
	task    *engine.Task
	scanner *numbers.Scanner

	isFirstPass bool // so the warnings are its to give
	isBegun     bool
	counts      []uint32 // by column
	present     sparse.Set
	used        []uint32
	name, cells []byte
}

func (m *rowMapper) Map(split int) error { return m.scanner.Scan(split) }

func (m *rowMapper) begin(document *input.Document) bool {
	m.end()
	m.name, m.isBegun = append(m.name[:0], document.Name()...), true
	return true
}

func (m *rowMapper) add(columns []uint32) error {
	for _, column := range columns {
		if column == numbers.Break {
			continue
		}
		m.present.Add(column)
		m.counts[column]++
		if m.counts[column] == math.MaxUint32 {
			m.emit()
		}
	}
	return nil
}

func (m *rowMapper) end() {
	if m.isBegun {
		m.emit()
		m.isBegun = false
	}
}

func (m *rowMapper) emit() {
	m.cells, m.used = m.cells[:0], m.present.Drain(m.used[:0])
	for _, column := range m.used {
		m.cells = appendCell(m.cells, uint64(column), uint64(m.counts[column]))
		m.counts[column] = 0
	}
	m.task.Emit(m.name, m.cells)
}

func (m *rowMapper) Flush() error {
	m.end()
	if m.isFirstPass {
		m.scanner.Report(m.task)
	}
	return nil
}

func (m *rowMapper) Close() {
	m.scanner.Close()
	memory.Free(m.task.Memory(), m.counts)
}

func appendCell(row []byte, column, count uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(row, column), count)
}

type rowReader struct {
	column, count uint64
	rest          []byte
}

func (r *rowReader) next() bool {
	if len(r.rest) == 0 {
		return false
	}
	column, n := binary.Uvarint(r.rest)
	count, m := binary.Uvarint(r.rest[n:])
	r.column, r.count, r.rest = column, count, r.rest[n+m:]
	return true
}

// addRows adds up the pieces of a document, and documents that have one name.
func addRows(_, total, value []byte) []byte {
	sum := make([]byte, 0, len(total)+len(value))
	a, b := rowReader{rest: total}, rowReader{rest: value}
	for hasA, hasB := a.next(), b.next(); hasA || hasB; {
		switch {
		case hasA && hasB && a.column == b.column:
			sum = appendCell(sum, a.column, a.count+b.count)
			hasA, hasB = a.next(), b.next()
		case !hasB || hasA && a.column < b.column:
			sum = appendCell(sum, a.column, a.count)
			hasA = a.next()
		default:
			sum = appendCell(sum, b.column, b.count)
			hasB = b.next()
		}
	}
	return sum
}
