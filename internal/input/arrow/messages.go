package arrow

import (
	"bytes"
	"io"
	"math"
	"reflect"
	"slices"
)

const (
	fileMagic    = "ARROW1"
	continuation = "\xff\xff\xff\xff"
)

// The kinds of message.
const (
	schemaMessage = 1 + iota
	dictionaryMessage
	batchMessage
)

func startsStream(head []byte) bool {
	if !bytes.HasPrefix(head, []byte(continuation)) {
		return false
	}
	defer func() { _ = recover() }()
	return rootOf(head[8:]).number(1, 1, 0) == schemaMessage
}

// holdsStream reports whether a file can be read without its footer. One of Polars cannot.
func holdsStream(head []byte) bool { return startsStream(head) || startsStream(head[8:]) }

// messages gives the batches of a file, with each dictionary before those that use it.
type messages struct {
	schema table
	stored io.ReaderAt // nil if there is only the stream
	size   int64
	stream io.Reader
	at     int64 // of the stream
	ahead  int64 // where the next message starts

	isFile   bool
	listed   []int64 // the messages that a footer lists, and that are still to come
	isListed bool
}

func openStored(stored io.ReaderAt, size int64) *messages {
	m := &messages{stored: stored, size: size}
	if string(readAll(m.from(0), int64(len(fileMagic)), nil)) != fileMagic {
		m.schema = m.readSchema()
		return m
	}
	const tailSize = int64(4 + len(fileMagic))
	tail := readAll(m.from(max(size-tailSize, 0)), tailSize, nil)
	if string(tail[4:]) != fileMagic {
		panic(io.ErrUnexpectedEOF)
	}
	footer := rootOf(readAll(m.from(size-tailSize-signed(tail[:4])), signed(tail[:4]), nil))
	m.schema, m.isListed = footer.child(1), true
	const blockSize = 24
	dictionaries, batches := footer.structs(2, blockSize), footer.structs(3, blockSize)
	for block := range slices.Chunk(slices.Concat(dictionaries, batches), blockSize) {
		m.listed = append(m.listed, signed(block[:8]))
	}
	return m
}

func openStream(stream io.Reader) *messages {
	start := readAll(stream, 8, nil)
	m := &messages{stream: io.MultiReader(bytes.NewReader(start), stream)}
	if bytes.HasPrefix(start, []byte(fileMagic)) {
		m.isFile, m.ahead = true, 8
	}
	m.schema = m.readSchema()
	return m
}

func (m *messages) readSchema() table {
	message, _ := m.read()
	expect(message.number(1, 1, 0) == schemaMessage)
	return message.child(2)
}

func (m *messages) Read(p []byte) (int, error) {
	n, err := m.stream.Read(p)
	m.at += int64(n)
	return n, err
}

// from returns the bytes from an offset on, which in a stream must not go back.
func (m *messages) from(offset int64) io.Reader {
	if m.stored != nil {
		expect(offset >= 0)
		if offset > m.size {
			panic(io.ErrUnexpectedEOF)
		}
		return io.NewSectionReader(m.stored, offset, m.size-offset)
	}
	expect(offset >= m.at)
	_, err := io.CopyN(io.Discard, m, offset-m.at)
	check(err)
	return m
}

// readAll appends size bytes. It grows in steps, since a damaged size may be any.
func readAll(from io.Reader, size int64, to []byte) []byte {
	expect(size >= 0)
	for size > 0 {
		step := int(min(size, max(int64(len(to)), 1<<20)))
		to = slices.Grow(to, step)[:len(to)+step]
		_, err := io.ReadFull(from, to[len(to)-step:])
		check(err)
		size -= int64(step)
	}
	return to
}

// read returns the next message and where its body starts. There is none at the mark that
// ends a stream, and the offset is -1 where the bytes end.
func (m *messages) read() (message table, body int64) {
	from, prefix := m.from(m.ahead), make([]byte, 4)
	_, err := io.ReadFull(from, prefix)
	if err == io.EOF && !m.isFile && !m.isListed { // only a bare io.EOF is a clean end
		return table{}, -1
	}
	check(err)
	m.ahead += 4
	if string(prefix) == continuation { // Arrow before 0.15 has only the size
		prefix = readAll(from, 4, prefix[:0])
		m.ahead += 4
	}
	if signed(prefix) == 0 {
		return table{}, m.ahead
	}
	message = rootOf(readAll(from, signed(prefix), nil))
	body, size := m.ahead+signed(prefix), message.number(3, 8, 0)
	expect(size >= 0 && size < math.MaxInt64-body)
	m.ahead = body + size
	if m.stored != nil && m.ahead > m.size {
		panic(io.ErrUnexpectedEOF)
	}
	return message, body
}

// next returns nil after the last batch.
func (m *messages) next() *batch {
	for hasEnded := false; ; {
		if m.isListed && len(m.listed) == 0 {
			return nil
		} else if m.isListed {
			m.ahead, m.listed = m.listed[0], m.listed[1:]
		}
		start := m.ahead
		message, body := m.read()
		switch kind := message.number(1, 1, 0); {
		case kind == batchMessage || kind == dictionaryMessage:
			return newBatch(m, message, start, body)
		case m.isListed:
			panic(errMalformed)
		case body < 0:
			return nil
		case !message.isThere() && m.isFile:
			m.skipFooter()
			return nil
		case kind == schemaMessage:
			if !reflect.DeepEqual(readFields(message.child(2)), readFields(m.schema)) {
				panic(refusal("it is several streams whose columns differ; keep each in a file of its own"))
			}
			hasEnded = false
		default:
			// Zeros where a message should be would pass for one end after another.
			expect(!message.isThere() && !hasEnded)
			hasEnded = true
		}
	}
}

// skipFooter lets a decompressor come to its checksum.
func (m *messages) skipFooter() {
	_, err := io.Copy(io.Discard, m)
	check(err)
}
