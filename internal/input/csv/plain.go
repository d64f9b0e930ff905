package csv

import (
	"github.com/rankfold/rankfold/internal/input/record"
)

// plainRows is the work of cutting the usual rows: those that have the given
// width, are not blank, lie on one line within data, and have nothing in quotes
// that needs them. It stops before the first other row.
type plainRows struct {
	data      []byte
	stops     []uint32
	cells     []record.Span
	width     int // at least 1
	separator byte

	at, stop, filled int // how far it has come in data, stops and cells
}

// cutPortably is cut for any processor.
func (p *plainRows) cutPortably() {
	data, stops, cells := p.data, p.stops, p.cells
	start, count := uint32(p.at), p.filled
	for i := p.stop; i+2 < len(stops) && count < len(cells); i++ {
		cell := record.Span{Start: start, End: stops[i]}
		c := data[cell.End]
		if c == '"' {
			if cell.End != start || data[stops[i+1]] != '"' || stops[i+2] != stops[i+1]+1 {
				return
			}
			cell, i = record.Span{Start: start + 1, End: stops[i+1]}, i+2
			c = data[stops[i]]
			if c == '"' {
				return
			}
		}
		cells[count], count, start = cell, count+1, stops[i]+1
		if c == p.separator {
			continue
		}
		if count != p.filled+p.width || !startsFilled(data, cells[p.filled]) && !startsFilled(data, cell) {
			return
		}
		if isCRLF(data, int(start-1)) {
			i, start = i+1, start+1
		}
		p.at, p.stop, p.filled = int(start), i+1, count
	}
}

func startsFilled(data []byte, cell record.Span) bool {
	return cell.Start < cell.End && data[cell.Start] > ' '
}
