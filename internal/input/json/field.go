package json

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input/format"
)

// match is how well a member's name fits a field; the best one is read.
type match int

const (
	noMatch match = iota
	looseMatch
	exactMatch
)

// field is a path to read from every record. A step of it goes into an object, or
// into each object of an array. Of
//
//	{"turns": [{"say": "a"}, {}, {"say": "b"}]}
//
// turns.say is the lines a and b as text, and ["a","b"] as JSON.
type field struct {
	format.Field
	asJSON  bool
	value   []byte
	start   int // where the field starts in value
	match   match
	hasNull bool // the value that was taken last is a null

	wasFound, wasMissed bool
	metString           bool // where the path goes on, in some record
	firstMiss           string
}

// reset has the next value appended to dst.
func (f *field) reset(dst []byte) { f.value, f.start, f.match = dst, len(dst), noMatch }

// isNull reports whether the record has no value for the field.
func (f *field) isNull() bool { return f.match == noMatch || f.hasNull && len(f.value) == f.start }

// lookUp returns the JSON that a dotted path leads to inside a record's members, or nil.
func (f *field) lookUp(record []byte) []byte {
	f.reset(f.value[:0])
	var members Scanner
	members.Reset(record)
	for members.NextRecord(); members.NextMember(); {
		if name, value := members.Name(), members.Value(); len(name) < len(f.Name) {
			_ = f.offer(f.Name, name, value) // only text can be refused
		}
	}
	if f.match == noMatch {
		return nil
	}
	return f.value
}

// offer takes a member's value if its name is the path, in any letter case, and
// looks inside it if its name is the path's first step.
func (f *field) offer(path string, name, value []byte) error {
	switch {
	case len(name) > len(path):
	case string(name) == path:
		return f.take(value, exactMatch)
	case f.match == noMatch && len(name) == len(path) && bytes.EqualFold(name, []byte(path)):
		return f.take(value, looseMatch)
	case len(name) < len(path) && path[len(name)] == '.' && strings.EqualFold(path[:len(name)], string(name)):
		return f.lookInside(path[len(name)+1:], value)
	}
	return nil
}

// textOfPart is where a chat's message has its text if its content is a list of parts.
// Content that is a string stands for one such part.
const textOfPart = "text"

// lookInside reads the path in an object, or in each object of an array.
func (f *field) lookInside(path string, value []byte) error {
	switch value[0] {
	case '{':
		var inner Scanner
		inner.Reset(value)
		for inner.NextRecord(); inner.NextMember(); {
			name, member := inner.Name(), inner.Value()
			if inner.Err() != nil { // only a Path is given JSON that no scanner has passed
				return inner.Err()
			}
			if err := f.offer(path, name, member); err != nil {
				return err
			}
		}
	case '[':
		return f.lookInEach(path, value)
	case '"':
		if !f.asJSON && strings.EqualFold(path, textOfPart) {
			return f.take(value, exactMatch)
		}
		f.metString = true
	}
	return nil
}

func (f *field) lookInEach(path string, array []byte) error {
	start, best, before := f.start, f.match, len(f.value)
	defer func() { f.start, f.match = start, best }()
	after := byte('\n')
	if f.asJSON {
		after = ','
	}
	for element := range Elements(array) {
		f.reset(f.value)
		if err := f.lookInside(path, element); err != nil {
			return err
		}
		if f.match != noMatch {
			f.value, best = append(f.value, after), max(best, f.match)
		}
	}
	if f.asJSON && len(f.value) > before {
		f.value = slices.Concat(f.value[:start], []byte("["), f.value[before:len(f.value)-1], []byte("]"))
	}
	return nil
}

func (f *field) take(value []byte, match match) error {
	f.value, f.match, f.hasNull = f.value[:f.start], match, value[0] == 'n' || value[0] == 'N'
	if f.asJSON {
		f.value = append(f.value, value...)
		return nil
	}
	if value[0] != '[' {
		return f.appendScalar(value)
	}
	for element := range Elements(value) {
		if element[0] != '"' && element[0] != '{' && element[0] != 'n' {
			return fmt.Errorf("the field %q is an array of something other than strings", f.Name)
		} else if err := f.appendScalar(element); err != nil {
			return err
		}
		f.value = append(f.value, '\n')
	}
	return nil
}

func (f *field) appendScalar(value []byte) (err error) {
	switch value[0] {
	case '"':
		f.value, err = AppendString(f.value, value)
	case '{':
		if names := Names(value); len(names) > 0 && strings.Trim(names[0], "0123456789") == "" {
			return fmt.Errorf("the field %q holds an object of numbered rows, as pandas writes by default; "+
				"save the table with to_json(orient=\"records\", lines=True)", f.Name)
		}
		return fmt.Errorf("the field %q holds an object, so %s must name a field inside it, as %s.NAME",
			f.Name, f.Flag, f.Name)
	case 'n', 'N': // null, or the NaN that pandas has for it
	default:
		f.value = append(f.value, value...)
	}
	return err
}
