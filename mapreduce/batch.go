package mapreduce

// Batch is one column of consecutive rows. It is for a mapper that does so little
// with a row that a call for each would be most of its time.
type Batch struct {
	Data   []byte                        // holds the cells, and must not be changed
	Spans  []struct{ Start, End uint32 } // row i's cell lies at Spans[i*Stride]
	Stride int
	Len    int // the number of rows, which is at least 1
}

// Batch returns a column of this row and of the rows after it that have been read
// already. Its cells are as [Row.Cell] gives them, and all columns of a row have
// the same Len. How many rows that is varies, so no result may depend on it.
func (r Row) Batch(column int) Batch { return Batch(r.row.Batch(column)) }

// Floats returns the rows of [Row.Batch] as numbers, with NaN for an empty cell, if
// their file stores them so, as Parquet and Arrow do. That spares making text and
// parsing it: the shortest decimal of each number has the value of its cell. The
// numbers must not be changed. For any batch Floats may return nil, and the mapper
// then reads the text.
func (r Row) Floats(column int) []float64 { return r.row.Floats(column) }

// Skip makes r the row that is count further on in its batch. The mapper's next
// call is for the row after that, so one that has taken a whole batch skips Len-1.
// To refuse a row, skip to it and return [Row.Errorf].
func (r Row) Skip(count int) { r.row.Skip(count) }
