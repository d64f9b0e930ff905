package record

// Typed is a batch as a columnar format stores it. Making text of it is most of the
// work of reading it, so that waits until the text is wanted.
type Typed interface {
	// Spell fills in the cells and nulls of all the batch, and returns its data.
	Spell() []byte
	// Text and Floats return one column, from the row on a line to the batch's end.
	Text(column int, line int64) (data []byte, cells []Span)
	Floats(column int, line int64) []float64
}

// Spell makes the row's text, unless it has it.
func (r *Row) Spell() {
	if r.IsUnspelled {
		r.Data, r.IsUnspelled = r.Typed.Spell(), false
	}
}

// Floats returns the rows of Batch as floats whose shortest decimals have the values
// of the cells, with NaN for an empty one. It returns nil if they are not stored so.
func (r *Row) Floats(column int) []float64 {
	if r.Typed == nil {
		return nil
	}
	if floats := r.Typed.Floats(column, r.Line); floats != nil {
		return floats[:r.Ahead+1]
	}
	return nil
}
