package count

import (
	"bytes"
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
)

// writeMatrix writes cells, which must be kept, as a matrix with a row for each
// document and a column for each word, and lists both beside it.
func (c counting) writeMatrix(cells *engine.Dataset) error {
	columns, err := c.label(columnLabelsStage, cells, ".words", func(in *engine.Records) ([]byte, bool) {
		word, found := c.nextWord(in)
		if found && len(word) == 0 {
			return c.nextWord(in)
		}
		return word, found
	})
	if err != nil {
		return err
	}
	transposed := c.transpose(cells, columns).Keep()
	rows, err := c.label(rowLabelsStage, transposed, ".documents", func(in *engine.Records) (name []byte, found bool) {
		if found = in.NextGroup(); found {
			name, _ = codec.CutText(in.Group())
		}
		return name, found
	})
	if err != nil {
		return err
	}
	return transposed.Write(matrixSchema(rows, columns), func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for row := rows.before[in.Index()] + 1; in.NextGroup(); row++ {
			for in.NextInGroup() {
				if column := binary.BigEndian.Uint64(in.Key()[len(in.Group()):]); column > 0 {
					writeCell(out, row, column, wordcount.Amount(in.Value()))
				}
			}
		}
		return nil
	})
}

func matrixSchema(rows, columns numbering) output.Schema {
	return output.Schema{
		Columns: []output.Column{{Name: "document", Type: output.Int}, {Name: "word", Type: output.Int}, {Name: "count", Type: output.Int}},
		Preamble: func(entries int64) []byte {
			return fmt.Appendf(nil, "%%%%MatrixMarket matrix coordinate integer general\n%d %d %d\n", rows.total, columns.total, entries)
		},
	}
}

func writeCell(out *output.Rows, row int64, column, count uint64) {
	out.Int(row)
	out.Int(int64(column))
	out.Int(int64(count))
	out.EndRow()
}

// transpose gives each cell the key (name, column). The empty word is column 0.
func (c counting) transpose(cells *engine.Dataset, columns numbering) *engine.Dataset {
	byDocument := engine.Order{Group: codec.TextSize}
	return cells.Then(transposedStage, byDocument, func(t *engine.Task, in *engine.Records) error {
		var key []byte
		last := columns.before[in.Index()]
		for word, found := c.nextWord(in); found; word, found = c.nextWord(in) {
			var column int64
			if len(word) > 0 {
				last++
				column = last
			}
			for in.NextInGroup() {
				key = binary.BigEndian.AppendUint64(codec.AppendText(key[:0], documentName(in)), uint64(column))
				t.Emit(key, in.Value())
			}
		}
		return nil
	})
}

// numbering says how many labels a kept dataset has, in all and before each of
// this rank's ranges.
type numbering struct {
	before map[int]int64
	total  int64
}

// label writes the labels that next finds to a file beside the result.
func (c counting) label(
	stage engine.StageID, data *engine.Dataset, suffix string, next func(*engine.Records) ([]byte, bool),
) (numbering, error) {
	var mutex sync.Mutex
	sizes, rank := map[int]int64{}, c.job.Comm().Rank()
	// The file is made even if there is no label.
	if err := c.job.Output().Companion(suffix, rank, -1).Close(); err != nil {
		return numbering{}, err
	}
	err := data.Each(stage, func(_ *engine.Task, in *engine.Records) error {
		out, size := c.job.Output().Companion(suffix, rank, int64(in.Index())), int64(0)
		for text, found := next(in); found; text, found = next(in) {
			writeRow(out, oneLine(text), nil)
			size++
		}
		mutex.Lock()
		defer mutex.Unlock()
		sizes[in.Index()] = size
		return out.Close()
	})
	if err != nil {
		return numbering{}, err
	}
	return c.number(sizes)
}

// oneLine writes the line ends in a label as \n and \r, since its line says which row it names.
func oneLine(label []byte) []byte {
	if !bytes.ContainsAny(label, "\n\r") {
		return label
	}
	return []byte(strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(string(label)))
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
