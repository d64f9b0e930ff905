package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// matchColumns lines up the columns of all files by name.
func (d *Dataset) matchColumns(files []*file) error {
	filled := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return len(f.Layout.Columns) == 0 })
	if len(filled) == 0 {
		if len(files) == 1 {
			return fmt.Errorf("%s is empty: it has no header and no rows", files[0].Name)
		}
		return fmt.Errorf("the input holds no table: its %d files have no header and no rows", len(files))
	}
	for _, f := range filled {
		for i, known := range f.Layout.Columns.Match(d.Columns) {
			if known < 0 {
				d.Columns = append(d.Columns, f.Layout.Columns[i])
			}
		}
	}
	if err := d.findNeeded(filled[0]); err != nil {
		return err
	}
	d.Types = slices.Repeat([]celltype.Type{{Kind: celltype.Nothing}}, len(d.Columns))
	for _, f := range filled {
		if err := d.arrange(f); err != nil {
			return err
		}
	}
	const mostWarnings = 3
	if more := len(d.Warnings) - mostWarnings; more > 1 {
		d.Warnings = append(d.Warnings[:mostWarnings], fmt.Sprintf("and %d more warnings about headers", more))
	}
	return nil
}

func (d *Dataset) findNeeded(first *file) error {
	for _, name := range d.options.Need {
		column, err := d.Columns.Find(name)
		if parts := strings.Split(name, ","); err != nil && len(parts) > 1 && d.Columns.Holds(parts) {
			return first.explain(fmt.Errorf("%w; for a key of several, give the flag once for each", err))
		} else if err != nil {
			return first.explain(err)
		}
		d.Needed = append(d.Needed, column)
	}
	return nil
}

// arrange finds the table's columns in a file.
func (d *Dataset) arrange(f *file) error {
	own := f.Layout.Columns
	order := d.Columns.Match(own)
	for _, column := range d.Needed {
		// JSON leaves out fields that have no value.
		if order[column] < 0 && f.Format != jsonLines {
			return f.explain(fault.Usagef("there is no column %q; the columns are %s", d.Columns[column], own))
		}
	}
	if missing := slices.Index(order, -1); missing >= 0 && !d.options.Only && f.Format != jsonLines {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s has no column %q, so its rows are empty there", f.Name, d.Columns[missing]))
	}
	if f.Layout.Doubt != "" {
		d.Warnings = append(d.Warnings, f.Layout.Doubt)
	}
	for column, at := range order {
		if at != column {
			f.order = order
		}
		if at >= 0 && (!d.options.Only || slices.Contains(d.Needed, column)) {
			f.selected = append(f.selected, at)
		}
		switch {
		case !d.options.Types || at >= 0 && f.Format == separated:
			d.Types[column] = d.Types[column].Or(celltype.Type{Kind: celltype.Untyped})
		case at >= 0:
			d.Types[column] = d.Types[column].Or(f.Types[at])
		}
	}
	return nil
}
