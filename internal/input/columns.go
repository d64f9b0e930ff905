package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/where"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// matchColumns lines up the columns of all files by name.
func (t *Table) matchColumns(files []*file) error {
	filled := slices.DeleteFunc(slices.Clone(files), func(f *file) bool {
		return f.Layout == nil || len(f.Layout.Columns) == 0
	})
	if len(filled) == 0 {
		if len(files) == 0 {
			return errors.New("every input file was skipped; run the job without --skip-bad-files to see why")
		}
		if len(files) == 1 {
			return fmt.Errorf("%s is empty: it has no header and no rows", files[0].Name)
		}
		return fmt.Errorf("the input holds no table: its %d files have no header and no rows", len(files))
	}
	for _, f := range filled {
		if f.Like != nil {
			continue
		}
		for i, known := range f.Layout.Columns.Match(t.Columns) {
			if known < 0 {
				t.Columns = append(t.Columns, f.Layout.Columns[i])
			}
		}
	}
	t.filled = filled
	t.addPathColumns(filled)
	t.chooseConditions(filled)
	if err := t.findNeeded(filled[0]); err != nil {
		return err
	}
	t.Types = slices.Repeat([]celltype.Type{{Kind: celltype.Nothing}}, len(t.Columns))
	for _, f := range filled {
		if err := t.arrange(f); err != nil {
			return err
		}
	}
	const mostWarnings = 3
	if more := len(t.Warnings) - mostWarnings; more > 1 {
		t.Warnings = append(t.Warnings[:mostWarnings], fmt.Sprintf("and %d more warnings about headers", more))
	}
	return nil
}

// addPathColumns adds the fields of the files' paths after their own. The path
// itself is a column only for a job that names it.
func (t *Table) addPathColumns(files []*file) {
	for _, f := range files {
		for _, field := range f.Path {
			isWholePath := field.Name == fileField && field.Value == printable(f.Name)
			isNeeded := record.Columns(t.options.Need).Holds([]string{field.Name})
			if (isNeeded || !isWholePath && !t.options.Only) && !t.Columns.Holds([]string{field.Name}) {
				t.Columns = append(t.Columns, field.Name)
				t.ofPaths++
			}
		}
	}
}

// chooseConditions drops those of --where whose field no file has: they are meant for another table.
func (t *Table) chooseConditions(files []*file) {
	request := &t.survey.sniffer.Request
	if len(request.Where) == 0 {
		return
	}
	fields := slices.Clone(t.Columns)
	for _, f := range files {
		fields = append(fields, slices.DeleteFunc(f.Path.names(), func(name string) bool {
			return fields.Holds([]string{name})
		})...)
	}
	hasJSON := slices.ContainsFunc(files, func(f *file) bool { return f.Layout.Sparse })
	request.Where = slices.DeleteFunc(request.Where, func(condition *where.Condition) bool {
		if _, err := fields.Find(condition.Field); err == nil || fields.Holds([]string{condition.Field}) {
			t.Fields.Find(condition.Field)
			return false
		}
		if outer, _ := json.Within(fields, condition.Field); outer >= 0 && hasJSON {
			t.Unsure = append(t.Unsure, condition.Field)
			return false
		}
		t.Fields.Miss(whereField(condition), fields...)
		return true
	})
}

func (t *Table) findNeeded(first *file) error {
	for _, name := range t.options.Need {
		column, err := t.Columns.Find(name)
		if parts := strings.Split(name, ","); err != nil && len(parts) > 1 && t.Columns.Holds(parts) {
			return first.explain(fmt.Errorf("%w; for a key of several, give the flag once for each", err))
		} else if err != nil {
			return first.explain(err)
		}
		t.Needed = append(t.Needed, column)
	}
	return nil
}

// arrange finds the table's columns in a file.
func (t *Table) arrange(f *file) error {
	own := f.Layout.Columns
	order := t.Columns.Match(own)
	isMissing := make([]bool, len(order))
	for column, at := range order {
		isMissing[column] = at < 0 && !f.Layout.Sparse
		field, isInPath := f.Path.get(t.Columns[column])
		isOwnFile := field.Name == fileField && column < len(t.Columns)-t.ofPaths // as in a table of files
		if !isInPath || isOwnFile || at >= 0 && !f.Layout.Sparse {
			continue
		}
		isMissing[column] = false
		if !field.IsNull && (!t.options.Only || slices.Contains(t.Needed, column)) {
			f.order, f.defaults = order, append(f.defaults, record.Default{Column: column, Text: field.Value})
			t.Types[column] = t.Types[column].Or(celltype.Type{Kind: celltype.Untyped})
		}
	}
	for _, column := range t.Needed {
		if isMissing[column] {
			return f.explain(fault.Usagef("there is no column %q; the columns are %s", t.Columns[column], own))
		}
	}
	if missing := slices.Index(isMissing, true); missing >= 0 && !t.options.Only {
		t.Warnings = append(t.Warnings,
			fmt.Sprintf("%s has no column %q, so its rows are empty there", f.Name, t.Columns[missing]))
	}
	if f.Layout.Doubt != "" {
		t.Warnings = append(t.Warnings, f.Layout.Doubt)
	}
	for column, at := range order {
		if at != column {
			f.order = order
		}
		if at >= 0 && (!t.options.Only || slices.Contains(t.Needed, column)) {
			f.selected = append(f.selected, at)
		}
		switch {
		case !t.options.Types || at >= 0 && f.Layout.Types == nil:
			t.Types[column] = t.Types[column].Or(celltype.Type{Kind: celltype.Untyped})
		case at >= 0:
			t.Types[column] = t.Types[column].Or(f.Layout.Types[at])
		}
	}
	if f.Like != nil {
		f.shareWith(t.survey.files[*f.Like])
	}
	return nil
}

// shareWith keeps many files that are alike from taking memory for each column.
func (f *file) shareWith(earlier *file) {
	if slices.Equal(f.order, earlier.order) && slices.Equal(f.selected, earlier.selected) {
		f.order, f.selected = earlier.order, earlier.selected
	}
}

// explain says in which file a column was not found, and what may be the cause.
func (f *file) explain(err error) error {
	switch {
	case f.Layout.Doubt != "":
		return fmt.Errorf("%s: %w (%s)", f.Name, err, f.Layout.Doubt)
	case f.Layout.Separator != 0 && len(f.Layout.Columns) == 1:
		return fmt.Errorf("%s: %w; if that is several, name the character between them with --separator", f.Name, err)
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}
