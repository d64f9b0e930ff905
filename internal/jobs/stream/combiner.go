package stream

import (
	"bytes"

	"github.com/rankfold/rankfold/sortpartition"
)

const (
	largestBuffer = 32 << 20
	placeSize     = 8 // of what keeps records with one key in their order
)

// combiner passes a map task's records, sorted, through a command: at the end of
// each split, and before that whenever it holds enough.
type combiner struct {
	*thread
	sorter      *sortpartition.Sorter
	held, limit int
	lines       lineReader
	input       lineWriter
	record      recordBuffer
}

func newCombiner(t *thread) *combiner {
	limit := int(max(min(t.Memory().Limit()/8, largestBuffer), blockSize))
	return &combiner{thread: t, sorter: t.NewSorter(), limit: limit, input: lineWriter{joiner: t.job.reduceJoiner}}
}

func (c *combiner) add(of task, record recordBuffer) error {
	size := placeSize + len(record.key) + len(record.value)
	if c.held+size > c.limit {
		if err := c.flush(of); err != nil {
			return err
		}
	}
	if size > c.limit { // as in Hadoop, a record too big for the buffer is not combined
		c.Emit(record.key, record.value)
		return nil
	}
	c.sorter.AddPlaced(record.key, uint64(c.held), record.value)
	c.held += size
	return nil
}

func (c *combiner) flush(of task) error {
	if c.held == 0 {
		return nil
	}
	c.held = 0
	sorted, err := c.sorter.TakeRuns()
	if err != nil {
		return err
	}
	records := sortpartition.NewMerger(c.Context(), sorted, nil)
	defer records.Close()
	return c.run(c.job.combiner, of, &c.lines, func(write func([]byte) error) error {
		c.input.write = write
		for records.Next() {
			if err := c.input.add(c.job.layout.pair(records.Key[:len(records.Key)-placeSize], records.Value)); err != nil {
				return err
			}
		}
		if err := records.Err(); err != nil {
			return err
		}
		return c.input.flush()
	}, c.take)
}

// take splits a combiner's lines as a reducer's, like Hadoop, but keeps as many
// key fields as the mapper's have, so that a key stays in its partition.
func (c *combiner) take(block []byte) error {
	splitter := c.job.reduceOutput
	if mapped := c.job.mapped(); bytes.Equal(mapped.separator, splitter.separator) {
		splitter = mapped
	}
	for len(block) > 0 {
		var line []byte
		line, block = cutLine(block)
		key, value := splitter.split(line)
		c.record.set(&c.job.layout, key, value, 1)
		c.Emit(c.record.key, c.record.value)
	}
	return c.Err()
}

func (c *combiner) close() { c.sorter.Close() }
