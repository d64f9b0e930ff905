package table

import "github.com/rankfold/rankfold/internal/decimal"

// Batch is one column of several rows, for a job that does too little with a
// row to be worth a call for each. Its cells are not trimmed.
type Batch struct {
	Data   []byte
	Spans  []Span // cell i is Spans[i*Stride]
	Stride int
	Len    int
}

// Batch returns a column of this row, and of the following rows that are ready.
func (r *Row) Batch(column int) Batch {
	width := len(r.cells)
	return Batch{r.data, r.cells[column : (r.ahead+1)*width], width, r.ahead + 1}
}

// Skip makes r the row that is count further on in its batch.
func (r *Row) Skip(count int) {
	width := len(r.cells)
	r.cells, r.ahead, r.line = r.cells[count*width:(count+1)*width], r.ahead-count, r.line+int64(count)
}

// Cell returns the cell of row i.
func (b *Batch) Cell(i int) []byte {
	cell := b.Spans[i*b.Stride]
	return b.Data[cell.Start:cell.End]
}

// Trimmed is Cell without the spaces and tabs around it.
func (b *Batch) Trimmed(i int) []byte { return Trim(b.Cell(i)) }

// ParseFixed reads the trimmed cells into the first Len values. It reads at least
// those that decimal.ParseFixed does.
func (b *Batch) ParseFixed(values []decimal.Fixed, mark decimal.Mark) {
	values = values[:b.Len]
	done, allFixed := parseShort(values, b, mark)
	for i := done; i < len(values); i++ {
		values[i] = decimal.ParseFixed(b.Trimmed(i), mark)
	}
	for i := 0; i < done && !allFixed; i++ {
		if values[i] == decimal.NotFixed {
			values[i] = decimal.ParseFixed(b.Trimmed(i), mark)
		}
	}
}
