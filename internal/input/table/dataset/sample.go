package dataset

import (
	"context"
	"errors"

	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/table"
)

// FirstCells returns the first count cells of a column that are filled once
// trimmed. It is collective, and passes over bad rows.
func (d *Dataset) FirstCells(ctx context.Context, column, count int) ([]string, error) {
	var cells []string
	for first, step := 0, 1; first < len(d.plan.Batches) && len(cells) < count; first, step = first+step, min(2*step, 64) {
		more, err := gather(ctx, d, first, min(first+step, len(d.plan.Batches)), func(parts *source.Reader, split int) (found []string, err error) {
			reader := Reader{dataset: d, parts: parts, skipped: func(error) {}}
			err = reader.Read(split, func(row *table.Row) error {
				if cell := row.Trimmed(column); len(cell) > 0 {
					found = append(found, string(cell[:min(len(cell), longestSample)]))
				}
				if len(cells)+len(found) == count {
					return errEnough
				}
				return nil
			})
			if errors.Is(err, errEnough) {
				err = nil
			}
			return found, err
		})
		if err != nil {
			return nil, err
		}
		cells = append(cells, more...)
	}
	return cells[:min(len(cells), count)], nil
}

// longestSample bounds the memory of FirstCells. No number or time is longer.
const longestSample = 4 << 10

var errEnough = errors.New("enough cells")
