package gpu

import (
	_ "embed"
	"fmt"
	"unsafe"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

//go:embed kernels/matrix.ptx
var matrixPTX string

// Cell is an entry of a sparse matrix. Row sums do not need its column.
// A count beyond 32 bits takes several cells.
type Cell struct{ Row, Count uint32 }

const cellBytes = int(unsafe.Sizeof(Cell{}))

// RowSummer sums the rows of a sparse matrix in 64 bits. The matrix goes to the
// device a tile at a time, so it may have any number of columns.
type RowSummer struct {
	ring       cuda.Ring
	tile, sums cuda.Address
	rows       int
	filled     int // cells in the buffer
}

// NewRowSummer returns a summer for rows below the given number, which pins at
// most hostBytes of memory.
func (d *Device) NewRowSummer(rows int, hostBytes int64) (*RowSummer, error) {
	size := cuda.RingBytes(hostBytes)
	q, memory, pinned, err := d.card.NewQueue(matrixPTX, size/cuda.RingBuffers+8*rows, size)
	if err != nil {
		return nil, err
	}
	sums := memory + cuda.Address(size/cuda.RingBuffers)
	return &RowSummer{ring: cuda.Ring{Queue: q, Pinned: pinned}, tile: memory, sums: sums, rows: rows}, nil
}

// AddColumn adds a column's cells to their rows.
func (s *RowSummer) AddColumn(cells []Cell) error {
	for _, cell := range cells {
		if int(cell.Row) >= s.rows {
			return fmt.Errorf("a cell is in row %d, but the summer has %d rows", cell.Row, s.rows)
		}
	}
	for len(cells) > 0 {
		tile := cuda.View[Cell](s.ring.Buffer())
		n := copy(tile[s.filled:], cells)
		cells, s.filled = cells[n:], s.filled+n
		if s.filled == len(tile) {
			if err := s.sumTile(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *RowSummer) sumTile() error {
	const threads = 256
	cells := s.filled
	if cells == 0 {
		return nil
	}
	s.filled = 0
	err := s.ring.Send(s.tile, cells*cellBytes)
	s.ring.Launch("sumRows", cuda.DivideUp(cells, threads), threads, s.tile, uint64(cells), s.sums)
	return err
}

// Flush calls use with the sum of each of the first rows, in order, and sets
// those sums to zero.
func (s *RowSummer) Flush(rows int, use func(row int, sum uint64)) error {
	if rows < 0 || rows > s.rows {
		return fmt.Errorf("cannot flush %d of the summer's %d rows", rows, s.rows)
	}
	if err := s.sumTile(); err != nil || rows == 0 {
		return err
	}
	row := 0
	err := s.ring.Receive(s.sums, 8*rows, func(chunk []byte) (int, error) {
		for _, sum := range cuda.View[uint64](chunk) {
			use(row, sum)
			row++
		}
		return len(chunk), nil
	})
	s.ring.Zero(s.sums, 8*rows)
	return err
}

// HostBytes returns how much of the host's memory the summer has pinned.
func (s *RowSummer) HostBytes() int64 { return int64(len(s.ring.Pinned)) }

// Close frees the summer's memory.
func (s *RowSummer) Close() { s.ring.Close() }
