package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/input/jsonline"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/table"
)

// patience is how many records a file may start with that lack a field, before
// the field's name is taken to be wrong.
const patience = 1000

// jsonRecords reads the records of a piece of a JSON Lines file.
type jsonRecords struct {
	part     *source.Part
	options  *Options
	chunk    []byte
	scanner  jsonline.Scanner
	fields   []jsonField // the text, then the name and the group if they are asked for
	id, kind *jsonField

	warned bool
	count  int64 // of records so far, bad ones too
	before int64 // records in the earlier pieces, once name needs it; else -1
}

func (j *jsonRecords) open(part *source.Part, options *Options) {
	*j = jsonRecords{part: part, options: options, scanner: j.scanner, fields: make([]jsonField, 0, 3), before: -1}
	add := func(path, flag string) *jsonField {
		if path == "" {
			return nil
		}
		j.fields = append(j.fields, jsonField{path: path, flag: flag})
		return &j.fields[len(j.fields)-1]
	}
	add(options.TextField(), "--field")
	j.id, j.kind = add(options.IDField, "--id-field"), add(options.GroupField, "--group-field")
	j.scanner.Reset(nil)
	part.Begin(Lines)
}

func (j *jsonRecords) next(dst []byte) ([]byte, error) {
	for {
		if j.scanner.NextRecord() || j.scanner.Err() != nil {
			j.count++
			text, err := j.readRecord(dst)
			if err == nil {
				return text, j.checkFields()
			}
			if !j.options.Table.SkipBadRows {
				return dst, fmt.Errorf("%s: %w; --skip-bad-rows leaves such lines out", j.where(), err)
			}
			j.part.WarnOfEach("bad row", func() string { return fmt.Sprintf("skipped %s: %v", j.where(), err) })
			j.scanner.SkipLine()
			continue
		}
		var err error
		if j.chunk, err = j.part.Next(); errors.Is(err, io.EOF) {
			return dst, cmp.Or(j.checkNames(), err)
		} else if err != nil {
			return dst, err
		}
		j.scanner.Reset(j.chunk)
	}
}

func (j *jsonRecords) readRecord(dst []byte) ([]byte, error) {
	for i := range j.fields {
		j.fields[i].reset()
	}
	j.fields[0].value, j.fields[0].start = dst, len(dst)
	for j.scanner.NextMember() {
		var err error
		if text := &j.fields[0]; len(j.fields) == 1 && string(j.scanner.Name()) == text.path && j.scanner.IsString() {
			text.value, text.match = j.scanner.AppendString(text.value[:text.start]), exactMatch
			continue
		}
		name, value := j.scanner.Name(), j.scanner.Value()
		for i := 0; i < len(j.fields) && err == nil && j.scanner.Err() == nil; i++ {
			err = j.fields[i].offer(j.fields[i].path, name, value)
		}
		if err != nil {
			return dst, err
		}
	}
	return j.fields[0].value, j.scanner.Err()
}

// checkFields warns of a record that lacks a field. Some writers leave out nulls.
func (j *jsonRecords) checkFields() error {
	for i := range j.fields {
		switch field := &j.fields[i]; {
		case field.match != noMatch:
			field.wasFound = true
		case field.firstMiss == "":
			field.firstMiss = j.describeMiss(field)
		}
	}
	if j.count == patience {
		return j.checkNames()
	}
	return nil
}

// checkNames refuses a file whose first records all lack a field, and otherwise
// gives the warnings that checkFields has prepared.
func (j *jsonRecords) checkNames() error {
	for _, field := range j.fields {
		switch {
		case field.firstMiss == "":
		case field.wasFound || !j.part.First:
			if j.warned {
				continue
			}
			j.warned = true
			j.part.Warn("missing field", func() string { return field.firstMiss + "; it is read as empty" })
		default:
			return fmt.Errorf("%s; name the right one with %s", field.firstMiss, field.flag)
		}
	}
	return nil
}

func (j *jsonRecords) describeMiss(field *jsonField) string {
	if !j.part.First { // finding the line would mean reading the earlier pieces
		return fmt.Sprintf("%s: a record after byte %d has no field %q", j.part.Name, j.part.Piece.Start, field.path)
	}
	var names table.Columns
	var scanner jsonline.Scanner
	scanner.Reset(j.chunk[j.scanner.Start():])
	for scanner.NextRecord(); scanner.NextMember(); scanner.Value() {
		names = append(names, string(scanner.Name()))
	}
	return fmt.Sprintf("%s: the record has no field %q (it has %s)", j.where(), field.path, cmp.Or(names.String(), "none"))
}

func (j *jsonRecords) order() int64 {
	if j.part.First {
		return j.count
	}
	return j.part.Piece.Start + j.count
}

func (j *jsonRecords) name() (_ string, err error) {
	if j.id != nil && len(j.id.value) > 0 {
		return string(j.id.value), nil
	}
	if j.before < 0 {
		j.before, err = j.part.CountBefore(countRecords)
	}
	return recordName(j.part, j.before+j.count), err
}

func countRecords(chunk []byte) (count int64) {
	for len(chunk) > 0 {
		var line []byte
		if line, chunk = CutLine(chunk); !jsonline.IsBlank(line) {
			count++
		}
	}
	return count
}

func recordName(part *source.Part, number int64) string {
	return printable(part.Name) + ":" + strconv.FormatInt(number, 10)
}

func (j *jsonRecords) group() []byte {
	if j.kind == nil {
		return nil
	}
	return j.kind.value
}

func (j *jsonRecords) where() string { return j.part.Where(j.scanner.Start()) }

func (j *jsonRecords) close() {}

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
	case value[0] == '{' && len(name) < len(path) && path[len(name)] == '.' && strings.EqualFold(path[:len(name)], string(name)):
		var inner jsonline.Scanner
		inner.Reset(value)
		for inner.NextRecord(); inner.NextMember(); {
			if err := f.offer(path[len(name)+1:], inner.Name(), inner.Value()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *jsonField) take(value []byte, match match) (err error) {
	f.value, f.match = f.value[:f.start], match
	switch value[0] {
	case '"':
		f.value, err = jsonline.AppendString(f.value, value)
	case '[':
		var ok bool
		if f.value, ok = jsonline.AppendStrings(f.value, value); !ok {
			return fmt.Errorf("the field %q is an array of something other than strings", f.path)
		}
	case '{':
		return fmt.Errorf("the field %q is an object, so %s must name a field inside it, as %s.NAME", f.path, f.flag, f.path)
	case 'n', 'N': // null, or the NaN that pandas has for it
	default:
		f.value = append(f.value, value...)
	}
	return err
}
