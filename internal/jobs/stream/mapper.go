package stream

import (
	"bytes"
	"encoding/binary"
	"iter"
	"strconv"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/source"
)

// mapper runs the map tasks of one thread. Their lines go through repeats, then
// through the combiner if there is one, and to the engine.
type mapper struct {
	thread
	reader   *input.Reader
	lines    lineReader
	keyed    rejoiner
	task     task
	batch    [batchSize]pair
	repeats  repeats
	combiner *combiner // nil without -combiner
	record   recordBuffer
	err      error // the combiner's
}

func (j *job) newMapper(t *engine.Task) (engine.Mapper, error) {
	m := &mapper{thread: thread{Task: t, job: j}}
	m.reader = input.NewReader(j.plan, input.Lines, t.Memory(), &m.thread)
	if j.keyedInput != nil {
		m.keyed = rejoiner{splitter: *j.keyedInput, joiner: j.inputJoiner}
	}
	if j.combiner != nil {
		m.combiner = newCombiner(&m.thread)
	}
	m.repeats.emit = m.emit
	// Under a comparator different keys may tie, and must then keep their order too.
	if !j.mapOnly() && j.layout.sortSpecs == nil {
		m.repeats.enable(t.Memory())
	}
	return m, nil
}

// Map runs a task for each piece of a file in the split.
func (m *mapper) Map(split int) error {
	if err := m.mapPieces(m.job.plan.Pieces(split)); err != nil {
		return err
	}
	m.repeats.flush()
	if m.combiner != nil && m.err == nil {
		m.err = m.combiner.flush(m.task)
	}
	return m.err
}

func (m *mapper) mapPieces(pieces []source.Piece) error {
	if m.job.plan.Options.Raw {
		return m.reader.VisitRaw(pieces, m.mapPart)
	}
	for _, piece := range pieces {
		file := m.job.plan.File(piece.File)
		if err := m.mapChunks(file.Name(), piece, m.reader.ChunksOf(piece)); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapper) mapPart(part *source.Part, chunks iter.Seq2[[]byte, error]) error {
	head := part.Head()
	if part.First && (bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))) {
		m.Warn("UTF-16",
			part.Name+" looks like UTF-16, but its bytes reach the mapper unchanged; convert it with iconv -f UTF-16 -t UTF-8")
	}
	return m.mapChunks(part.Name, part.Piece, chunks)
}

// mapChunks runs one task.
func (m *mapper) mapChunks(path string, piece source.Piece, chunks iter.Seq2[[]byte, error]) error {
	if !m.job.plan.File(piece.File).Stream {
		path = absolute(path)
	}
	m.task = task{isMap: true, number: piece.Number, input: properties{
		"mapreduce.map.input.file":   path,
		"mapreduce.map.input.start":  strconv.FormatInt(piece.Start, 10),
		"mapreduce.map.input.length": strconv.FormatInt(piece.End-piece.Start, 10),
	}}
	if m.job.mapper == nil {
		return eachBlock(chunks, m.take)
	}
	return m.run(m.job.mapper, m.task, &m.lines, func(write func([]byte) error) error {
		return eachBlock(chunks, func(block []byte) error {
			if m.job.keyedInput != nil {
				block, _ = m.keyed.rejoin(block)
			}
			return write(block)
		})
	}, m.take)
}

// eachBlock gives take the lines of the chunks, each ended by LF.
func eachBlock(chunks iter.Seq2[[]byte, error], take func(block []byte) error) error {
	for block, err := range chunks {
		if err != nil {
			return err
		}
		block, _ = withLineFeeds(block, false)
		if !bytes.HasSuffix(block, []byte{'\n'}) {
			block = append(block[:len(block):len(block)], '\n')
		}
		if err := take(block); err != nil {
			return err
		}
	}
	return nil
}

// mapped says how the lines that a map task gives are split.
func (c *config) mapped() splitter {
	if c.mapper == nil {
		return *c.keyedInput
	}
	return c.mapOutput
}

// take handles a block of the mapper's output.
func (m *mapper) take(block []byte) error {
	if m.job.mapOnly() { // a record is a whole block, under its task's number
		m.Emit(binary.BigEndian.AppendUint32(nil, uint32(m.task.number)), block)
		return m.Err()
	}
	splitter, batch := m.job.mapped(), m.batch[:0]
	for len(block) > 0 {
		var line []byte
		line, block = cutLine(block)
		key, value := splitter.split(line)
		if len(batch) == 0 && m.repeats.ignores(key, value) {
			m.emit(key, value, 1)
			continue
		}
		batch = append(batch, pair{key, value})
		if len(batch) == cap(batch) || len(block) == 0 {
			m.repeats.add(batch)
			batch = batch[:0]
		}
	}
	if m.err != nil {
		return m.err
	}
	return m.Err()
}

func (m *mapper) emit(key, value []byte, repeats int) {
	m.record.set(&m.job.layout, key, value, repeats)
	if m.combiner == nil {
		m.Emit(m.record.key, m.record.value)
	} else if m.err == nil {
		m.err = m.combiner.add(m.task, m.record)
	}
}

// Flush has nothing to do, since each split hands over all its records.
func (m *mapper) Flush() error { return nil }

// Close frees the buffers.
func (m *mapper) Close() {
	m.reader.Close()
	memory.Free(m.Memory(), m.repeats.slots)
	if m.combiner != nil {
		m.combiner.close()
	}
}
