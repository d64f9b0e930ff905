package mapreduce

import (
	"errors"
	"io"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// openText opens files whose records are lines, or whole documents.
func openText(plan *input.Plan, whole bool) *opened {
	boundary := input.Lines
	if whole {
		boundary = input.Whole
	}
	return &opened{plan, func(task *engine.Task) reader {
		return &textReader{task: task, whole: whole, from: input.NewReader(plan, boundary, task.Memory(), task)}
	}}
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
		r.current, r.name = document, ""
		if r.whole {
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
