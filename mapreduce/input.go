package mapreduce

import (
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/table"
)

// Input is where a mapper's records come from.
type Input interface {
	// open is called on every rank.
	open(d *Driver) (*opened, error)
}

type opened struct {
	splits    engine.Source
	newReader func(*engine.Task) (reader, error)
}

// reader reads splits on one thread.
type reader interface {
	// read fills in record and passes it to each, whose error it returns unchanged.
	read(split int, record *Record, each func(Record) error) error
	document() string
	// position names the current record in a message. It may be slow.
	position() string
	close()
}

// Record is one line, document, table row or integer. It is valid only during
// the call that is given it.
type Record struct {
	Bytes  []byte // the line without its end, or the document, in UTF-8
	Number int64  // the integer from a [Range]

	at *cursor
}

type cursor struct {
	task   *engine.Task
	reader reader
	row    *table.Row // the current one, if the input is a table
}

// Document returns the name of the file, or of the document within a file, that
// the record comes from.
func (r Record) Document() string { return r.at.reader.document() }

// Count is [Task.Count].
func (r Record) Count(name string, n int64) { r.at.task.Count(name, n) }

// Lines reads text line by line. Paths are files, folders, patterns and the
// rest that a command takes; with none, it reads those on the command line.
func Lines(paths ...string) Input { return textInput{paths: paths} }

// Documents is like [Lines], but a record is a whole document: a file, a member
// of an archive, or the text of a JSON Lines, CSV or Parquet record.
func Documents(paths ...string) Input { return textInput{paths: paths, whole: true} }

type textInput struct {
	paths []string
	whole bool
}

func (in textInput) open(d *Driver) (*opened, error) {
	plan, err := d.list(in.paths)
	if err != nil {
		return nil, err
	}
	boundary := input.Lines
	if in.whole {
		boundary = input.Whole
	}
	return &opened{plan, func(task *engine.Task) (reader, error) {
		return &textReader{task: task, whole: in.whole, from: input.NewReader(plan, boundary, task.Memory(), task)}, nil
	}}, nil
}

type textReader struct {
	task    *engine.Task
	from    *input.Reader
	whole   bool
	current *input.Document
	name    string
	offset  int // of the current line, in its chunk
}

func (r *textReader) read(split int, record *Record, each func(Record) error) error {
	for document, err := range r.from.Documents(split) {
		if err != nil {
			return err
		}
		if r.current, r.name = document, ""; r.whole {
			err = r.readWhole(*record, each)
		} else {
			err = r.readLines(*record, each)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *textReader) readWhole(record Record, each func(Record) error) error {
	if !r.current.First {
		return nil
	}
	text, err := r.current.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	record.Bytes = text[:len(text):len(text)]
	if err := each(record); err != nil {
		return err
	}
	return r.task.Err()
}

func (r *textReader) readLines(record Record, each func(Record) error) error {
	for r.task.Err() == nil {
		chunk, err := r.current.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		for rest := chunk; len(rest) > 0 && err == nil; {
			var line []byte
			r.offset = len(chunk) - len(rest)
			line, rest = input.CutLine(rest)
			record.Bytes = line[:len(line):len(line)]
			err = each(record)
		}
		if err != nil {
			return err
		}
	}
	return r.task.Err()
}

func (r *textReader) document() string {
	if r.name == "" {
		r.name = r.current.Name()
	}
	return r.name
}

func (r *textReader) position() string {
	if r.whole {
		return r.document()
	}
	return r.current.Where(r.offset)
}

func (r *textReader) close() { r.from.Close() }

// Range gives the integers from first up to end, without end itself.
func Range(first, end int64) Input { return rangeInput{first, max(first, end)} }

type rangeInput struct{ first, end int64 }

// rangeSplits is enough to keep thousands of threads evenly busy.
const rangeSplits = 1 << 14

func (in rangeInput) open(*Driver) (*opened, error) {
	length := uint64(in.end - in.first)
	step := length/rangeSplits + 1
	splits := length / step
	if length%step != 0 {
		splits++
	}
	return &opened{engine.Numbered(splits), func(task *engine.Task) (reader, error) {
		return &rangeReader{rangeInput: in, task: task, step: step}, nil
	}}, nil
}

type rangeReader struct {
	rangeInput
	task    *engine.Task
	step    uint64
	current int64
}

func (r *rangeReader) read(split int, record *Record, each func(Record) error) error {
	r.current = r.first + int64(uint64(split)*r.step)
	for done := uint64(1); done <= r.step && r.current < r.end; done++ {
		record.Number = r.current
		if err := each(*record); err != nil {
			return err
		}
		if r.current++; done%1024 == 0 && r.task.Err() != nil {
			break
		}
	}
	return r.task.Err()
}

func (r *rangeReader) document() string { return "" }

func (r *rangeReader) position() string { return fmt.Sprint("integer ", r.current) }

func (r *rangeReader) close() {}
