package count

import (
	"cmp"
	"math"

	"github.com/rankfold/rankfold/gpu"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

const (
	mostRows = 1 << 20
	// spareRows is more than the new words of one call of add.
	spareRows = 1 << 17
)

// matrixMapper is --gpu=sum: the CPU counts each document, which makes a column of the
// word × document matrix, and the GPU sums the rows. A word's row is its number. When
// the words outgrow their memory, it takes their sums and starts a new matrix.
type matrixMapper struct {
	task    *engine.Task
	scanner *numbers.Scanner
	lexicon *numbers.Lexicon
	summer  *gpu.RowSummer
	emit    func(word []byte, n uint64)

	column []gpu.Cell
	cellOf []uint32 // by row: its place in column, if that has it
}

func (c counting) newMatrixMapper(t *engine.Task) (engine.Mapper, error) {
	share := t.Memory().Limit() / offload.PinnedShare
	summer, _, err := offload.NewLane(c.device, t, func(d *gpu.Device) (*gpu.RowSummer, error) {
		return d.NewRowSummer(mostRows, share)
	}).Get()
	if err != nil {
		return nil, err
	}
	t.Memory().Charge(summer.HostBytes())
	m := &matrixMapper{task: t, summer: summer, emit: wordcount.Emitter(t), lexicon: numbers.NewLexicon(t.Memory(), share)}
	m.scanner = numbers.NewScanner(c.Text, t, numbers.Sink{Number: m.lexicon.Number, Add: m.add})
	return m, nil
}

func (m *matrixMapper) Map(split int) error { return m.scanner.Scan(split) }

func (m *matrixMapper) add(rows []uint32) error {
	m.cellOf = append(m.cellOf, make([]uint32, m.lexicon.Len()-len(m.cellOf))...)
	for _, row := range rows {
		switch {
		case row == numbers.Break:
			if err := m.endColumn(); err != nil {
				return err
			}
		case row >= mostRows:
			m.emit(m.lexicon.Word(row), 1)
		default:
			m.count(row)
		}
	}
	if m.lexicon.IsFull() || m.lexicon.Len() > mostRows-spareRows {
		return m.takeSums()
	}
	return nil
}

func (m *matrixMapper) count(row uint32) {
	if at := int(m.cellOf[row]); at < len(m.column) && m.column[at].Row == row && m.column[at].Count < math.MaxUint32 {
		m.column[at].Count++
		return
	}
	m.cellOf[row] = uint32(len(m.column))
	m.column = append(m.column, gpu.Cell{Row: row, Count: 1})
}

func (m *matrixMapper) endColumn() error {
	m.task.Count("gpu_cells", int64(len(m.column)))
	err := m.summer.AddColumn(m.column)
	m.column = m.column[:0]
	return err
}

func (m *matrixMapper) takeSums() error {
	if err := m.endColumn(); err != nil {
		return err
	}
	err := m.summer.Flush(min(m.lexicon.Len(), mostRows), func(row int, sum uint64) { m.emit(m.lexicon.Word(uint32(row)), sum) })
	m.lexicon.Clear()
	m.scanner.Forget()
	m.cellOf = m.cellOf[:0]
	return cmp.Or(err, m.task.Err())
}

func (m *matrixMapper) Flush() error {
	m.scanner.Report(m.task)
	return m.takeSums()
}

func (m *matrixMapper) Close() {
	m.scanner.Close()
	m.lexicon.Close()
	m.summer.Close()
}
