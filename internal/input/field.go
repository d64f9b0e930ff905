package input

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rankfold/rankfold/internal/input/jsonline"
)

// match is how well a member's name fits a field; the best one is read.
type match int

const (
	noMatch match = iota
	looseMatch
	exactMatch
)

// jsonField is a field to read from every record.
type jsonField struct {
	path, flag string
	value      []byte
	start      int // where the field's text starts in value
	match      match

	wasFound  bool
	firstMiss string
}

func (f *jsonField) reset() { f.value, f.match = f.value[:0], noMatch }

// offer takes a member's value if its name is the path, in any letter case, and
// looks inside it if its name is the path's first step.
func (f *jsonField) offer(path string, name, value []byte) error {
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

// lookInside reads the path in an object, or in each object of an array as a line.
func (f *jsonField) lookInside(path string, value []byte) error {
	switch value[0] {
	case '{':
		var inner jsonline.Scanner
		inner.Reset(value)
		for inner.NextRecord(); inner.NextMember(); {
			if err := f.offer(path, inner.Name(), inner.Value()); err != nil {
				return err
			}
		}
	case '[':
		start, best := f.start, f.match
		defer func() { f.start, f.match = start, best }()
		for element := range jsonline.Elements(value) {
			f.start, f.match = len(f.value), noMatch
			if err := f.lookInside(path, element); err != nil {
				return err
			}
			if best = max(best, f.match); f.match != noMatch {
				f.value = append(f.value, '\n')
			}
		}
	}
	return nil
}

func (f *jsonField) take(value []byte, match match) (err error) {
	f.value, f.match = f.value[:f.start], match
	if value[0] != '[' {
		return f.appendScalar(value)
	}
	for element := range jsonline.Elements(value) {
		if element[0] != '"' && element[0] != '{' && element[0] != 'n' {
			return fmt.Errorf("the field %q is an array of something other than strings", f.path)
		} else if err := f.appendScalar(element); err != nil {
			return err
		}
		f.value = append(f.value, '\n')
	}
	return nil
}

func (f *jsonField) appendScalar(value []byte) (err error) {
	switch value[0] {
	case '"':
		f.value, err = jsonline.AppendString(f.value, value)
	case '{':
		return fmt.Errorf("the field %q holds an object, so %s must name a field inside it, as %s.NAME", f.path, f.flag, f.path)
	case 'n', 'N': // null, or the NaN that pandas has for it
	default:
		f.value = append(f.value, value...)
	}
	return err
}
