package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/jsonline"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/table"
)

// patience is how many records a file may start with that lack a field, before
// the field's name is taken to be wrong.
const patience = 1000

// jsonRecords reads the records of a JSON file, or of a piece of JSON Lines.
type jsonRecords struct {
	part                *source.Part
	options             *Options
	isRelined           bool // the file is not JSON Lines, so its lines are unknown
	text                *textBuffer
	chunk               []byte
	scanner             jsonline.Scanner
	fields              []jsonField // the text, then the name and the group if they are asked for
	idField, groupField *jsonField

	warned  bool
	count   int64 // of records so far, bad ones too
	numbers recordNumbers
}

func (j *jsonRecords) open(part *source.Part, options *Options, text *textBuffer) {
	*j = jsonRecords{part: part, options: options, text: text, scanner: j.scanner, fields: make([]jsonField, 0, 3)}
	add := func(path, flag string) *jsonField {
		if path == "" {
			return nil
		}
		j.fields = append(j.fields, jsonField{path: path, flag: flag})
		return &j.fields[len(j.fields)-1]
	}
	add(options.TextField(), "--field")
	j.idField, j.groupField = add(options.IDField, "--id-field"), add(options.GroupField, "--group-field")
	j.scanner.Reset(nil)
	part.Begin(Lines)
}

// reline has the file read in any layout. Found files of that groupField are often
// settings or metadata, so it skips them unless their first record has the field.
func (j *jsonRecords) reline() (isWanted bool, _ error) {
	j.isRelined = true
	j.part.Filter(jsonline.OneALine)
	if j.part.Named {
		return true, nil
	}
	for !j.scanner.NextRecord() && j.scanner.Err() == nil {
		var err error
		if j.chunk, err = j.part.Next(); errors.Is(err, io.EOF) || errors.Is(err, chunk.ErrTooLong) {
			break
		} else if err != nil {
			return false, err
		}
		j.scanner.Reset(j.chunk)
	}
	if len(j.chunk) > 0 {
		if _, err := j.readRecord(nil); err == nil && j.fields[0].match != noMatch {
			j.scanner.Reset(j.chunk)
			return true, nil
		}
	}
	return false, j.part.Refuse(source.Unreadable(fmt.Sprintf("it is JSON, but does not start with a record that has the field %q; --field names another", j.fields[0].path)))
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
				return dst, fmt.Errorf("%s: %w; --skip-bad-rows goes on without such records", j.where(), err)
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
		dst = j.text.reserve(dst, len(j.chunk))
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
			return fault.Usagef("%s; name the right one with %s", field.firstMiss, field.flag)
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

func (j *jsonRecords) order() int64 { return j.part.Piece.Start + j.count }

func (j *jsonRecords) name() (string, error) {
	if j.idField != nil && len(j.idField.value) > 0 {
		return string(j.idField.value), nil
	}
	return j.numbers.name(j.part, j.count, countRecords)
}

func countRecords(part *source.Part) (count int64, _ error) {
	for {
		lines, err := part.Next()
		if errors.Is(err, io.EOF) {
			return count, nil
		} else if err != nil {
			return 0, err
		}
		for len(lines) > 0 {
			var line []byte
			if line, lines = CutLine(lines); !jsonline.IsBlank(line) {
				count++
			}
		}
	}
}

func (j *jsonRecords) group() []byte {
	if j.groupField == nil {
		return nil
	}
	return j.groupField.value
}

func (j *jsonRecords) where() string {
	if j.isRelined {
		return fmt.Sprintf("%s, record %d", j.part.Name, j.count)
	}
	return j.part.Where(j.scanner.Start())
}

func (j *jsonRecords) close() {}
