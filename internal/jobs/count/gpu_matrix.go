package count

import (
	"cmp"
	"math"

	"github.com/rankfold/rankfold/gpu"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/offload"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
)

const (
	mostRows = 1 << 20
	// heapPerRow is what a row costs besides its word, with the collector's slack.
	heapPerRow = 160
	// columnCells is how many cells are passed on at a time.
	columnCells = 1024
)

// matrixMapper is --gpu=sum: the CPU counts each document, which makes a column
// of the word × document matrix, and the GPU sums the rows.
type matrixMapper struct {
	engine.Mapper
	matrix *matrixSink
}

func (c counting) newMatrixMapper(t *engine.Task) (engine.Mapper, error) {
	share := t.Memory().Limit() / pinnedShare
	summer, _, err := offload.NewLane(c.device, t, func(d *gpu.Device) (*gpu.RowSummer, error) {
		return d.NewRowSummer(mostRows, share)
	}).Get()
	if err != nil {
		return nil, err
	}
	t.Memory().Charge(summer.HostBytes() + share)
	matrix := &matrixSink{task: t, summer: summer, emit: wordcount.Emitter(t), rows: map[string]uint32{}, mostHeap: share}
	return &matrixMapper{wordcount.NewDocumentMapper(t, c.plan, c.Rule, matrix), matrix}, nil
}

func (m *matrixMapper) Map(split int) error { return cmp.Or(m.Mapper.Map(split), m.matrix.err) }

func (m *matrixMapper) Flush() error {
	err := m.Mapper.Flush()
	m.matrix.takeSums()
	return cmp.Or(err, m.matrix.err)
}

// matrixSink gives each word a row. When the rows outgrow their memory it takes
// their sums and starts a new matrix.
type matrixSink struct {
	task   *engine.Task
	summer *gpu.RowSummer
	emit   func(word []byte, n uint64)
	err    error

	rows           map[string]uint32
	words          []string // by row
	heap, mostHeap int64
	column         []gpu.Cell
}

func (*matrixSink) Begin(*input.Document) {}

func (s *matrixSink) Add(word []byte, n uint64) {
	row, known := s.rows[string(word)]
	if !known {
		if len(s.words) == mostRows || s.heap > s.mostHeap {
			s.takeSums()
		}
		row = uint32(len(s.words))
		s.words = append(s.words, string(word))
		s.rows[s.words[row]] = row
		s.heap += heapPerRow + 2*int64(len(word))
	}
	for ; n > 0; n -= min(n, math.MaxUint32) {
		s.column = append(s.column, gpu.Cell{Row: row, Count: uint32(min(n, math.MaxUint32))})
	}
	if len(s.column) >= columnCells {
		s.End()
	}
}

func (s *matrixSink) End() {
	s.task.Count("gpu_cells", int64(len(s.column)))
	s.err = cmp.Or(s.err, s.summer.AddColumn(s.column))
	s.column = s.column[:0]
}

func (s *matrixSink) takeSums() {
	s.End()
	var word []byte
	s.err = cmp.Or(s.err, s.summer.Flush(len(s.words), func(row int, sum uint64) {
		word = append(word[:0], s.words[row]...)
		s.emit(word, sum)
	}))
	clear(s.rows)
	clear(s.words)
	s.words, s.heap = s.words[:0], 0
}

func (s *matrixSink) Close() { s.summer.Close() }
