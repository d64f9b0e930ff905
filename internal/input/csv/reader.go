// Package csv reads CSV, TSV and other separated text as people save it.
package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format is CSV and its kin. Any text can be read as such, so it is the fallback
// of tables, and of a file whose field is named.
var Format = format.Format{
	Name:      "csv",
	Recognize: recognize,
	NewReader: func(*memory.Budget) format.Reader { return new(reader) },
	Survey:    survey,
	Settle:    settle,
}

var extensions = []string{".csv", ".tsv", ".tab", ".psv"}

// SeparatorOf returns the separator of a header, or 0 if its file is not named as a table.
func SeparatorOf(extension string, header []byte) byte {
	if !slices.Contains(extensions, extension) {
		return 0
	}
	return findSeparator(header, format.Layout{}, nil)
}

func recognize(part *source.Part, request *format.Request) format.Match {
	switch {
	case request.WantsRecords() && slices.Contains(extensions, part.Extension):
		return format.Match{Evidence: format.ByName, Sharing: format.Surveyed}
	case request.IsTable, request.IsTextNamed && (part.Named || part.Extension == ""):
		return format.Match{Evidence: format.Fallback, Sharing: format.Surveyed}
	}
	return format.Match{}
}

// reader keeps its buffers from one file to the next.
type reader struct {
	scanner
	layout *format.Layout
	batch  []record.Span
	part   *source.Part // to warn through; nil once that is done
}

const batchRows = 128

func (r *reader) Open(in *format.Input) (*format.Layout, error) {
	r.part = in.Part
	if in.Layout == nil {
		if in.IsHeadWhole() && len(bytes.TrimSpace(in.Head())) == 0 {
			return nil, nil
		}
		options := in.Request.Options
		options.Need = in.Need()
		return r.openWhole(in.Name, in.Part, options)
	}
	text := io.MultiReader(in.Part, io.LimitReader(in.Beyond(), in.Cut.Extra))
	if _, err := io.CopyN(io.Discard, text, in.Cut.Skip); err != nil {
		return nil, err
	}
	r.start(in.Name, text, in.Layout, in.Cut.Line)
	if in.First {
		r.skip = in.Layout.Above
	}
	return in.Layout, nil
}

// openWhole finds the layout of a file, and starts on its rows.
func (r *reader) openWhole(name string, text io.Reader, options format.Options) (*format.Layout, error) {
	head, err := readHead(text)
	if err != nil {
		return nil, err
	}
	layout, err := detect(name, head, options)
	if err != nil {
		return nil, err
	}
	r.start(name, io.MultiReader(bytes.NewReader(head.Text), text), layout, layout.Above+1)
	r.skip = layout.Above
	return layout, nil
}

// start is given the line of the text's first data row.
func (r *reader) start(name string, text io.Reader, layout *format.Layout, line int64) {
	r.reset(text, layout.Separator, !layout.NoQuotes, line)
	r.layout, r.row.File, r.row.Marks = layout, name, layout.Marks
	size := min(batchRows*len(layout.Columns), windowSize/4)
	r.batch, r.row.Ahead = slices.Grow(r.batch[:0], size)[:size], 0
}

// Select does nothing: every cell has to be passed anyway.
func (r *reader) Select([]int) {}

func (r *reader) Close() {}

// Next passes over blank rows.
func (r *reader) Next() (*record.Row, error) {
	width, line := len(r.layout.Columns), r.line
	if cells := r.scanPlain(r.batch, width); len(cells) > 0 {
		r.row.Cells, r.row.Ahead, r.row.Line = cells[:width], len(cells)/width-1, line
		return &r.row, nil
	}
	return r.nextOther()
}

func (r *reader) nextOther() (*record.Row, error) {
	for {
		verbatim := r.verbatim
		if err := r.scan(); err != nil {
			return nil, r.explain(err)
		}
		cells, width := r.row.Cells, len(r.layout.Columns)
		filled := extent(&r.row)
		if filled == 0 || len(cells) == 1 && string(r.row.Cell(0)) == dosEndOfFile {
			continue
		}
		if len(cells) < width || filled > width || len(cells) > r.layout.Widest {
			return nil, r.wrongWidth()
		}
		r.row.Cells = cells[:width]
		r.doubt(r.verbatim > verbatim)
		return &r.row, nil
	}
}

const (
	dosEndOfFile = "\x1a"
	quoteCure    = "; if the file does not quote its cells, use --no-quotes"
)

func (r *reader) wrongWidth() error {
	cells, width := r.row.Len(), len(r.layout.Columns)
	if r.hasEscapedQuote() {
		return r.row.Errorf("the row has %d cells but the table has %d columns; %s", cells, width, backslashCause)
	}
	if cells > width {
		return r.row.Errorf("the row has %d cells but the table has %d columns; a cell that holds %q must be in quotes",
			cells, width, r.separator)
	}
	return r.row.Errorf("the row has only %d of the table's %d columns", cells, width)
}

// explain adds the place to a fault in the text. One that covers several lines
// is no BadRow: skipping it would lose good rows uncounted.
func (r *reader) explain(err error) error {
	cure := quoteCure
	if (errors.Is(err, errUnclosed) || errors.Is(err, errRunaway)) && r.hasEscapedQuote() {
		cure = "; " + backslashCause
	}
	switch {
	case errors.Is(err, errUnclosed) && r.line == r.row.Line+1:
		return r.row.Errorf("%w%s", err, cure)
	case errors.Is(err, errUnclosed), errors.Is(err, errRunaway):
		return fmt.Errorf("%s:%d: %w%s", r.row.File, r.row.Line, err, cure)
	case errors.Is(err, errLongRow):
		return fmt.Errorf("%s:%d: %w; is a quote left open?", r.row.File, r.row.Line, err)
	}
	return err
}

// extent returns the number of cells up to the last that is filled.
func extent(r *record.Row) int {
	n := r.Len()
	for n > 0 && len(r.Trimmed(n-1)) == 0 {
		n--
	}
	return n
}
