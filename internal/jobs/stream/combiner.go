package stream

import (
	"bytes"
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/sortpartition"
)

const (
	largestBuffer  = 32 << 20
	bytesPerRecord = 16 // the room for records that goes with each one's sort entries
)

// combiner passes a map task's records, sorted, through a command: at the end of
// each split, and before that whenever its buffer is full.
type combiner struct {
	*thread
	records []byte // each is two 32-bit lengths, a key and a value
	entries []sortpartition.Entry
	count   int
	lines   lineReader
	input   lineWriter
	record  recordBuffer
}

func newCombiner(t *thread) *combiner {
	size := int(max(min(t.Memory().Limit()/8, largestBuffer), blockSize))
	return &combiner{
		thread:  t,
		records: memory.Alloc[byte](t.Memory(), size)[:0],
		entries: memory.Alloc[sortpartition.Entry](t.Memory(), 2*(size/bytesPerRecord)),
		input:   lineWriter{joiner: t.job.reduceJoiner},
	}
}

func (c *combiner) add(of task, record recordBuffer) error {
	size := 8 + len(record.key) + len(record.value)
	if len(c.records)+size > cap(c.records) || 2*c.count == len(c.entries) {
		if err := c.flush(of); err != nil {
			return err
		}
	}
	if size > cap(c.records) { // as in Hadoop, a record too big for the buffer is not combined
		c.Emit(record.key, record.value)
		return nil
	}
	c.entries[c.count] = sortpartition.Entry{Window: sortpartition.KeyWindow(record.key), Ref: uint64(len(c.records))}
	c.count++
	c.records = binary.LittleEndian.AppendUint64(c.records, uint64(len(record.key))|uint64(len(record.value))<<32)
	c.records = append(append(c.records, record.key...), record.value...)
	return nil
}

func (c *combiner) at(offset uint64) (key, value []byte) {
	lengths, rest := binary.LittleEndian.Uint64(c.records[offset:]), c.records[offset+8:]
	return rest[:uint32(lengths)], rest[uint32(lengths):][:lengths>>32]
}

func (c *combiner) flush(of task) error {
	if c.count == 0 {
		return nil
	}
	defer func() { c.records, c.count = c.records[:0], 0 }()
	entries := c.entries[:c.count]
	sortpartition.Sort(entries, c.entries[c.count:], func(offset uint64) []byte {
		key, _ := c.at(offset)
		return key
	})
	return c.run(c.job.combiner, of, &c.lines, func(write func([]byte) error) error {
		c.input.write = write
		for _, entry := range entries {
			if err := c.input.add(c.job.layout.pair(c.at(entry.Ref))); err != nil {
				return err
			}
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

func (c *combiner) close() {
	memory.Free(c.Memory(), c.records)
	memory.Free(c.Memory(), c.entries)
}
