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
			field.wasFound = true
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

func (r *reader) describeMiss(field *field) string {
	if !r.in.First { // finding the line would mean reading the earlier pieces
		return fmt.Sprintf("%s: a record after byte %d has no field %q", r.in.Name, r.in.Piece.Start, field.Name)
	}
	var names record.Columns
	var members Scanner
	members.Reset(r.scanner.text[r.scanner.start:])
	for members.NextRecord(); members.NextMember(); members.Value() {
		names = append(names, string(members.Name()))
	}
	has := cmp.Or(names.String(), "none")
	return fmt.Sprintf("%s: the record has no field %q (it has %s)", r.row.Locate(r.line), field.Name, has)
}
