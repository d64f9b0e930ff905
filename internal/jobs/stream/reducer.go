package stream

import (
	"bytes"
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/output"
)

// reduce runs the reducer on each partition in a range of keys. A partition with
// no records gets no process: Hadoop starts one, but drops what it writes.
func (j *job) reduce(t *engine.Task, in *engine.Records, open func(part int) *output.Rows) error {
	runner, result := &thread{Task: t, job: j}, j.newPartWriter(j.reduceOutput)
	input := lineWriter{joiner: j.reduceJoiner}
	var lines lineReader
	for in.NextGroup() {
		partition := j.layout.partitionOf(in.Key())
		result.rows = open(partition)
		var err error
		if j.reducer == nil {
			err = j.passOn(in, result)
		} else {
			err = runner.run(j.reducer, task{number: partition}, &lines, func(write func([]byte) error) error {
				input.write = write
				return j.writeGroup(in, &input)
			}, result.writeLines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) writeGroup(in *engine.Records, to *lineWriter) error {
	for in.NextInGroup() {
		if err := to.add(j.layout.pair(in.Key(), in.Value())); err != nil {
			return err
		}
	}
	return to.flush()
}

// passOn is the reducer of a job that names none.
func (j *job) passOn(in *engine.Records, result *partWriter) error {
	if result.isText {
		return j.writeGroup(in, &lineWriter{joiner: j.outputJoiner, write: func(block []byte) error {
			result.rows.Raw(block, bytes.Count(block, []byte{'\n'}))
			return result.rows.Err()
		}})
	}
	for in.NextInGroup() {
		key, value, repeats := j.layout.pair(in.Key(), in.Value())
		for range repeats {
			result.writeCells(key, value)
		}
	}
	return result.rows.Err()
}

// writeMapped writes a part for each map task of a split, in a map-only job.
func (j *job) writeMapped(_ *engine.Task, in *engine.Records, open func(part int) *output.Rows) error {
	result := j.newPartWriter(j.mapped())
	for current := -1; in.Next(); {
		if number := int(binary.BigEndian.Uint32(in.Key())); number != current {
			current, result.rows = number, open(number)
		}
		if err := result.writeLines(in.Value()); err != nil {
			return err
		}
	}
	return nil
}

// partWriter writes Hadoop's text or, in another --format, two columns.
type partWriter struct {
	rejoiner
	isText bool
	rows   *output.Rows
}

func (j *job) newPartWriter(lines splitter) *partWriter {
	return &partWriter{rejoiner: rejoiner{splitter: lines, joiner: j.outputJoiner},
		isText: j.Output().Format() == output.TSV}
}

func (w *partWriter) writeLines(block []byte) error {
	if w.isText {
		w.rows.Raw(w.rejoin(block))
		return w.rows.Err()
	}
	for len(block) > 0 {
		var line []byte
		line, block = cutLine(block)
		w.writeCells(w.split(line))
	}
	return w.rows.Err()
}

func (w *partWriter) writeCells(key, value []byte) {
	w.rows.Text(key)
	w.rows.Text(value)
	w.rows.EndRow()
}
