package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Separated reads the rows of a CSV or TSV file. Reset prepares its zero value,
// and keeps the buffers from one file to the next.
type Separated struct {
	scanner
	layout *Layout
	batch  []Span
}

const batchRows = 128

// Open finds the layout of a CSV or TSV text and returns a reader of its rows.
func Open(name string, text io.Reader, options Options) (*Separated, error) {
	head, err := ReadHead(text)
	if err != nil {
		return nil, err
	}
	layout, err := Detect(name, head, options)
	if err != nil {
		return nil, err
	}
	reader := new(Separated)
	reader.Reset(name, io.MultiReader(bytes.NewReader(head.Text), text), layout, layout.Above+1)
	reader.SkipPreamble()
	return reader, nil
}

// Reset starts on text, which begins with a data row on the given line.
func (r *Separated) Reset(name string, text io.Reader, layout *Layout, line int64) {
	r.reset(text, layout.Separator, !layout.NoQuotes, line)
	r.layout, r.row.file, r.row.marks = layout, name, layout.Marks
	size := min(batchRows*len(layout.Columns), windowSize/4)
	r.batch, r.row.ahead = slices.Grow(r.batch[:0], size)[:size], 0
}

// SkipPreamble, after Reset, says that the text is a file from its very start.
func (r *Separated) SkipPreamble() { r.skip = r.layout.Above }

// Columns returns the names in the header.
func (r *Separated) Columns() Columns { return r.layout.Columns }

// Select does nothing: every cell has to be passed anyway.
func (r *Separated) Select([]int) {}

// Next returns the next row that is not blank.
func (r *Separated) Next() (*Row, error) {
	if r.row.ahead > 0 {
		r.row.Skip(1)
		return &r.row, nil
	}
	width, line := len(r.layout.Columns), r.line
	if cells := r.scanPlain(r.batch, width); len(cells) > 0 {
		r.row.cells, r.row.ahead, r.row.line = cells[:width], len(cells)/width-1, line
		return &r.row, nil
	}
	return r.nextOther()
}

func (r *Separated) nextOther() (*Row, error) {
	for {
		if err := r.scan(); err != nil {
			return nil, r.explain(err)
		}
		cells, width := r.row.cells, len(r.layout.Columns)
		filled := r.row.extent()
		if filled == 0 || len(cells) == 1 && string(r.row.Cell(0)) == dosEndOfFile {
			continue
		}
		if len(cells) < width || filled > width || len(cells) > r.layout.Widest {
			return nil, r.wrongWidth()
		}
		r.row.cells = cells[:width]
		return &r.row, nil
	}
}

const dosEndOfFile = "\x1a"

func (r *Separated) wrongWidth() error {
	cells, width := r.row.Len(), len(r.layout.Columns)
	if cells > width {
		return r.row.Errorf("the row has %d cells but the table has %d columns; a cell that holds %q must be in quotes", cells, width, r.separator)
	}
	return r.row.Errorf("the row has only %d of the table's %d columns", cells, width)
}

// explain adds the place to a fault in the text. One that covers several lines
// is no BadRow: skipping it would lose good rows uncounted.
func (r *Separated) explain(err error) error {
	const cure = "; if the file does not quote its cells, use --no-quotes"
	switch {
	case errors.Is(err, errUnclosed) && r.line == r.row.line+1:
		return r.row.Errorf("%w%s", err, cure)
	case errors.Is(err, errUnclosed), errors.Is(err, errRunaway):
		return fmt.Errorf("%s:%d: %w%s", r.row.file, r.row.line, err, cure)
	case errors.Is(err, errLongRow):
		return fmt.Errorf("%s:%d: %w; is a quote left open?", r.row.file, r.row.line, err)
	}
	return err
}

// extent returns the number of cells up to the last that is filled.
func (r *Row) extent() int {
	n := len(r.cells)
	for n > 0 && len(r.Trimmed(n-1)) == 0 {
		n--
	}
	return n
}
