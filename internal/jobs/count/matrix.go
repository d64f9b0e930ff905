package count

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// writeMatrix writes cells, which must be kept, as a matrix with a row for each
// document and a column for each word, and lists both beside it.
func (c counting) writeMatrix(cells *engine.Dataset, documents uint64) error {
	columns, err := c.labelColumns(cells, documents)
	if err != nil {
		return err
	}
	transposed := c.transpose(cells, documents, columns).Keep()
	rows, err := c.label(rowLabelsStage, transposed, ".documents", func(in *engine.Records, write func([]byte)) error {
		for in.NextGroup() {
			name, _ := codec.CutText(in.Group())
			write(name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	schema := c.matrixSchema(rows.total, columns.total)
	return transposed.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		held := c.newHeldCells()
		defer held.clear()
		for row := rows.before[in.Index()] + 1; in.NextGroup(); row++ {
			for keyEnd, value := range c.scaled(cellsOf(in), held) {
				if column := binary.BigEndian.Uint64(keyEnd); column > 0 {
					c.writeCell(out, row, column, value)
				}
			}
		}
		return held.err
	})
}

func (c counting) labelColumns(cells *engine.Dataset, documents uint64) (numbering, error) {
	if c.listed != nil {
		return numbering{total: int64(c.listed.Len())}, c.listColumns(c.listed, nil)
	}
	return c.label(columnLabelsStage, cells, ".words", func(in *engine.Records, write func([]byte)) error {
		return c.eachColumn(in, documents, func(word []byte, _ cellSeq) {
			if len(word) > 0 {
				write(word)
			}
		})
	})
}

// listColumns writes the words of a vocabulary beside the result. If there are columns,
// it leaves out the words that have none.
func (c counting) listColumns(vocabulary *numbers.Lexicon, columns []column) error {
	if c.job.Comm().Rank() > 0 {
		return nil
	}
	out := c.job.Output().Companion(".words", 0, 0)
	for number := range uint32(vocabulary.Len()) {
		if columns == nil || columns[number].number > 0 {
			writeLabel(out, vocabulary.Word(number))
		}
	}
	return out.Close()
}

func (c counting) matrixSchema(rows, columns int64) output.Schema {
	field := "integer"
	if c.TFIDF {
		field = "real"
	}
	return output.Schema{
		Columns: []output.Column{{Name: "document", Type: output.Int}, {Name: "word", Type: output.Int}, c.cellColumn()},
		Preamble: func(entries int64) []byte {
			return fmt.Appendf(nil, "%%%%MatrixMarket matrix coordinate %s general\n%d %d %d\n", field, rows, columns, entries)
		},
	}
}

func (o *Options) writeCell(out *output.Rows, row int64, column, value uint64) {
	out.Int(row)
	out.Int(int64(column))
	o.endCellRow(out, value)
}

// transpose gives each cell the key (name, column). The empty word is column 0.
func (c counting) transpose(cells *engine.Dataset, documents uint64, columns numbering) *engine.Dataset {
	return cells.Then(transposedStage, byName, func(t *engine.Task, in *engine.Records) error {
		var key, amount []byte
		last := columns.before[in.Index()]
		return c.eachColumn(in, documents, func(word []byte, cells cellSeq) {
			var column int64
			if len(word) > 0 && c.listed != nil {
				number, _ := c.listed.Find(word)
				column = int64(number) + 1
			} else if len(word) > 0 {
				last++
				column = last
			}
			for name, value := range cells {
				key = binary.BigEndian.AppendUint64(codec.AppendText(key[:0], name[1:]), uint64(column))
				amount = wordcount.AppendAmount(amount[:0], value)
				t.Emit(key, amount)
			}
		})
	})
}

// numbering says how many labels a kept dataset has, in all and before each of
// this rank's ranges.
type numbering struct {
	before map[int]int64
	total  int64
}

// label writes the labels that find gives to a file beside the result.
func (c counting) label(
	stage engine.StageID, data *engine.Dataset, suffix string, find func(in *engine.Records, write func([]byte)) error,
) (numbering, error) {
	var mutex sync.Mutex
	sizes, rank := map[int]int64{}, c.job.Comm().Rank()
	// The file is made even if there is no label.
	if err := c.job.Output().Companion(suffix, rank, -1).Close(); err != nil {
		return numbering{}, err
	}
	err := data.Each(stage, func(_ *engine.Task, in *engine.Records) error {
		out, size := c.job.Output().Companion(suffix, rank, int64(in.Index())), int64(0)
		err := find(in, func(text []byte) {
			writeLabel(out, text)
			size++
		})
		mutex.Lock()
		defer mutex.Unlock()
		sizes[in.Index()] = size
		return cmp.Or(err, out.Close())
	})
	if err != nil {
		return numbering{}, err
	}
	return c.number(sizes)
}

// writeLabel writes the line ends in a label as \n and \r, since its line says which row it names.
func writeLabel(out *output.Rows, label []byte) {
	if bytes.ContainsAny(label, "\n\r") {
		label = []byte(strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(string(label)))
	}
	out.Text(label)
	out.EndRow()
}

// number places this rank's ranges, which have so many labels each, among all.
func (c counting) number(sizes map[int]int64) (numbering, error) {
	var own int64
	for _, size := range sizes {
		own += size
	}
	below, err := c.job.Comm().SumBefore(c.job.Context(), own)
	if err != nil {
		return numbering{}, err
	}
	total, err := c.job.Comm().Sum(c.job.Context(), own)
	if err != nil {
		return numbering{}, err
	}
	result, before := numbering{map[int]int64{}, total[0]}, below[0]
	for _, index := range slices.Sorted(maps.Keys(sizes)) {
		result.before[index] = before
		before += sizes[index]
	}
	return result, nil
}
