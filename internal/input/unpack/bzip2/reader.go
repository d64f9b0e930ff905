// Package bzip2 decodes the blocks of a bzip2 file on several goroutines.
//
// Blocks start at any bit and do not state their length. So the input is cut wherever
// a block's magic number shows, and a cut that proves to lie inside a block is mended.
package bzip2

import (
	"errors"
	"io"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

// BlockMemory is about what each block under way takes.
const BlockMemory = int64(unsafe.Sizeof(block{}))

var (
	errChecksum = errors.New("a checksum is wrong")
	errBetween  = errors.New("something else stands where a block or a stream should start")
)

var (
	underWay   atomic.Int64 // the blocks of all readers
	idleBlocks = sync.Pool{New: func() any { return new(block) }}
)

// Reader reads one or more streams. It gives no byte of a block whose checksum is wrong.
type Reader struct {
	input     scanner
	width     int64
	queue     []*block // in the order of the input
	current   *block
	unread    runs   // of the current block
	checksum  uint32 // of the stream so far
	isStarted bool
	err       error
}

// NewReader returns a reader, which must be closed. It works ahead as long as all
// readers of the process together have fewer than width blocks under way.
func NewReader(from io.Reader, width int) *Reader {
	return &Reader{input: scanner{from: from}, width: int64(width)}
}

// Close lets other readers use the blocks that this one has.
func (r *Reader) Close() {
	for r.current != nil || len(r.queue) > 0 {
		r.advance()
	}
	r.unread, r.err = runs{}, io.ErrClosedPipe
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.unread.isEmpty() && r.err == nil {
		r.err = r.nextBlock()
	}
	if r.unread.isEmpty() {
		return 0, r.err
	}
	return r.unread.expand(p), nil
}

// nextBlock may give both a block and the error that follows it.
func (r *Reader) nextBlock() error {
	if !r.isStarted {
		r.isStarted = true
		return r.readStart()
	}
	r.release()
	r.workAhead()
	r.advance()
	b := r.current
	if b == nil {
		return r.input.cause(io.ErrUnexpectedEOF)
	}
	for errors.Is(b.err, io.ErrUnexpectedEOF) && !b.isLast {
		if len(b.data) > longestStretch || !r.extend(b) {
			return r.input.cause(errMalformed)
		}
		b.decode()
	}
	if b.err != nil {
		return r.input.cause(b.err)
	}
	r.unread = runs{packed: b.text[:b.size]}
	r.checksum = bits.RotateLeft32(r.checksum, 1) ^ b.checksum
	return r.readBetween(&b.stretch)
}

func (r *Reader) workAhead() {
	for len(r.queue) == 0 || underWay.Load() < r.width {
		b := idleBlocks.Get().(*block)
		if !r.input.next(&b.stretch) {
			idleBlocks.Put(b)
			return
		}
		underWay.Add(1)
		r.queue = append(r.queue, b)
		b.decoding.Go(b.decode)
	}
}

// advance waits for the next block, if one is under way, and makes it the current one.
func (r *Reader) advance() {
	r.release()
	if len(r.queue) > 0 {
		r.current, r.queue = r.queue[0], r.queue[1:]
		r.current.decoding.Wait()
	}
}

func (r *Reader) release() {
	if r.current != nil {
		idleBlocks.Put(r.current)
		underWay.Add(-1)
	}
	r.current = nil
}

// extend joins the next stretch to a block's, and reports whether there is one.
func (r *Reader) extend(b *block) bool {
	r.current = nil
	defer func() { r.current = b }()
	r.workAhead()
	r.advance()
	if r.current == nil {
		return false
	}
	b.join(&r.current.stretch)
	r.release()
	return true
}

// readStart reads what comes before the first block.
func (r *Reader) readStart() error {
	var start stretch
	r.input.next(&start)
	if err := readHeader(&start); err != nil {
		return r.input.cause(err)
	}
	return r.readBetween(&start)
}

// readBetween reads the ends and starts of streams, up to the next block.
func (r *Reader) readBetween(s *stretch) error {
	for s.isLast || s.at < s.end {
		if s.end-s.at < magicBits+32 {
			return r.input.cause(s.shortfall())
		}
		if s.take(magicBits) != endMagic {
			return errBetween
		}
		if uint32(s.take(32)) != r.checksum {
			return errChecksum
		}
		r.checksum, s.at = 0, (s.at+7)&^7
		if s.isLast && s.at == s.end {
			return r.input.cause(io.EOF)
		}
		if err := readHeader(s); err != nil {
			return r.input.cause(err)
		}
	}
	return nil
}

func readHeader(s *stretch) error {
	if s.at+32 > s.end {
		return s.shortfall()
	}
	const first, last = 'B'<<24 | 'Z'<<16 | 'h'<<8 | '1', 'B'<<24 | 'Z'<<16 | 'h'<<8 | '9'
	if header := s.take(32); header < first || header > last {
		return errBetween
	}
	return nil
}
