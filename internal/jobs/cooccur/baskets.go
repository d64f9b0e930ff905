package cooccur

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/csv"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
)

// basketReader reads each line as the set of its cells.
type basketReader struct {
	*input.Reader
	observer input.Observer
	splitter csv.Splitter
	items    [][]byte
	visit    func(items [][]byte) error
}

func (m *matrixJob) newBasketReader(t *engine.Task, visit func(items [][]byte) error) *basketReader {
	return &basketReader{
		Reader:   input.NewReader(m.plan, input.Lines, t.Memory(), t),
		observer: t,
		splitter: csv.Splitter{Separator: m.Separator},
		visit:    visit,
	}
}

func (r *basketReader) Scan(split int) error {
	for document, err := range r.Documents(split) {
		for err == nil {
			var chunk []byte
			if chunk, err = document.Next(); err == nil {
				err = r.scanLines(document, chunk)
			}
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

func (r *basketReader) scanLines(document *input.Document, chunk []byte) error {
	for start := 0; start < len(chunk); {
		line, rest := input.CutLine(chunk[start:])
		cells, err := r.splitter.Split(line)
		if err != nil {
			return fmt.Errorf("%s: %w; each basket must be one line of CSV", document.Where(start), err)
		}
		r.warnOfSeparator(document, line, len(cells))
		if err := r.visit(r.distinctItems(cells)); errors.Is(err, errContextTooLong) {
			return fmt.Errorf("%s: a basket has over %d items, whose pairs would take too long to count; "+
				"keep fewer with --min-count",
				document.Where(start), longestContext)
		} else if err != nil {
			return err
		}
		start = len(chunk) - len(rest)
	}
	return nil
}

// warnOfSeparator warns of a line that only another separator would divide.
func (r *basketReader) warnOfSeparator(document *input.Document, line []byte, cells int) {
	if cells > 1 || r.splitter.Separator != 0 || bytes.HasPrefix(line, []byte(`"`)) {
		return
	}
	if at := bytes.IndexAny(bytes.TrimSpace(line), ";\t|"); at >= 0 {
		r.observer.Warn("basket separator",
			fmt.Sprintf("%s: a line with %q and no comma is one item; name another separator with --separator",
				document.Name(), bytes.TrimSpace(line)[at]))
	}
}

func (r *basketReader) distinctItems(cells [][]byte) [][]byte {
	r.items = r.items[:0]
	for _, cell := range cells {
		if item := bytes.TrimSpace(cell); len(item) > 0 {
			r.items = append(r.items, item)
		}
	}
	slices.SortFunc(r.items, bytes.Compare)
	return slices.CompactFunc(r.items, bytes.Equal)
}

// itemCounter counts the baskets that hold each item.
type itemCounter struct{ *basketReader }

func (m *matrixJob) newItemCounter(t *engine.Task) (engine.Mapper, error) {
	one := wordcount.AppendAmount(nil, 1)
	return itemCounter{m.newBasketReader(t, func(items [][]byte) error {
		for _, item := range items {
			t.Emit(item, one)
		}
		return nil
	})}, nil
}

func (c itemCounter) Map(split int) error { return c.Scan(split) }
func (itemCounter) Flush() error          { return nil }
