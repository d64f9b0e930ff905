package json

import (
	"cmp"
	"fmt"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/record"
)

// patience is how many records a file may start with that lack a document's field,
// before the field's name is taken to be wrong.
const patience = 1000

// checkFields notes a record that lacks a field. Some writers leave out nulls.
func (r *reader) checkFields() error {
	for i := range r.fields {
		switch field := &r.fields[i]; {
		case field.match != noMatch:
			if !field.wasFound {
				field.wasFound = true
				r.in.Tally.Find(field.Name)
			}
		case r.in.MayLack(field.Field):
			if !field.wasMissed {
				field.wasMissed = true
				r.in.Tally.Miss(field.Field, r.names()...)
			}
		case field.firstMiss == "":
			field.firstMiss = r.describeMiss(field)
		}
	}
	if r.count == patience {
		return r.checkNames()
	}
	return nil
}

// checkNames refuses a file whose first records all lack a field, and otherwise
// gives the warning that checkFields has prepared.
func (r *reader) checkNames() error {
	for _, field := range r.fields {
		switch {
		case field.firstMiss == "" && field.metString && !field.Optional && !r.warned:
			r.warned = true
			r.in.Warn("string for object", func() string {
				return fmt.Sprintf("%s: some records have a string where %q needs an object, and that text is not read",
					r.in.Name, field.Name)
			})
		case field.firstMiss == "":
		case !field.wasFound && r.in.First:
			return fault.Usagef("%s; name the right one with %s", field.firstMiss, field.Flag)
		case !r.warned:
			r.warned = true
			r.in.Warn("missing field", func() string { return field.firstMiss + "; it is read as empty" })
		}
	}
	return nil
}

// names returns the fields of the current record.
func (r *reader) names() record.Columns { return Names(r.scanner.text[r.scanner.start:]) }

func (r *reader) describeMiss(field *field) string {
	if !r.in.First { // finding the line would mean reading the earlier pieces
		return fmt.Sprintf("%s: a record after byte %d has no field %q", r.in.Name, r.in.Piece.Start, field.Name)
	}
	has := cmp.Or(r.names().String(), "none")
	return fmt.Sprintf("%s: the record has no field %q (it has %s)", r.row.Locate(r.line), field.Name, has)
}
