package mapreduce

import (
	"fmt"

	"github.com/rankfold/rankfold/internal/engine"
)

// Range gives the integers from first up to end, without end itself.
func Range(first, end int64) Input { return rangeInput{first, max(first, end)} }

type rangeInput struct{ first, end int64 }

// rangeSplits is enough to keep thousands of threads evenly busy.
const rangeSplits = 1 << 14

func (in rangeInput) open(*Driver, reading) (*opened, error) {
	length := uint64(in.end - in.first)
	step := length/rangeSplits + 1
	splits := length / step
	if length%step != 0 {
		splits++
	}
	return &opened{engine.Numbered(splits), func(task *engine.Task) reader {
		return &rangeReader{rangeInput: in, task: task, step: step}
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
		r.current++
		if done%1024 == 0 && r.task.Err() != nil {
			break
		}
	}
	return r.task.Err()
}

func (r *rangeReader) document() string { return "" }

func (r *rangeReader) position() string { return fmt.Sprint("integer ", r.current) }

func (r *rangeReader) close() {}
