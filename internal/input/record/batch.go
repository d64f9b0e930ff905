package record

import "github.com/rankfold/rankfold/internal/value/decimal"

// Batch is one column of several rows, for a job that does too little with a
// row to be worth a call for each. Its cells are not trimmed.
type Batch struct {
	Data   []byte
	Spans  []Span // cell i is Spans[i*Stride]
	Stride int
	Len    int
}

// Batch returns a column of the row, and of the following rows that are ready.
func (r *Row) Batch(column int) Batch {
	width, rows := len(r.Cells), r.Ahead+1
	if r.IsUnspelled {
		data, cells := r.Typed.Text(column, r.Line)
		return Batch{Data: data, Spans: cells[:rows], Stride: 1, Len: rows}
	}
	return Batch{Data: r.Data, Spans: r.Cells[column : rows*width], Stride: width, Len: rows}
}

// Skip makes r the row that is count further on in its batch.
func (r *Row) Skip(count int) {
	width := len(r.Cells)
	r.Cells, r.Ahead, r.Line = r.Cells[count*width:(count+1)*width], r.Ahead-count, r.Line+int64(count)
	if r.Nulls != nil {
		r.Nulls = r.Nulls[count*width : (count+1)*width]
	}
}

// Cell returns the cell of row i.
func (b *Batch) Cell(i int) []byte {
	cell := b.Spans[i*b.Stride]
	return b.Data[cell.Start:cell.End]
}

// Trimmed is Cell without the spaces and tabs around it.
func (b *Batch) Trimmed(i int) []byte { return Trim(b.Cell(i)) }

// longestFixed saves trying the digits of a float written in full.
const longestFixed = 14

// ParseFixed reads the trimmed cells into the first Len values, and reports
// whether all are Fixed. It reads at least the short ones that decimal.ParseFixed does.
func (b *Batch) ParseFixed(values []decimal.Fixed, mark decimal.Mark) (allFixed bool) {
	values = values[:b.Len]
	done, allFixed := parseShort(values, b, mark)
	first := 0
	if allFixed {
		first = done
	}
	allFixed = true
	for i := first; i < len(values); i++ {
		if i < done && values[i] != decimal.NotFixed {
			continue
		}
		values[i] = decimal.NotFixed
		if len(b.Cell(i)) <= longestFixed {
			values[i] = decimal.ParseFixed(b.Trimmed(i), mark)
		}
		allFixed = allFixed && values[i] != decimal.NotFixed
	}
	return allFixed
}
