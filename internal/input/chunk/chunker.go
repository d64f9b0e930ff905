// Package chunk cuts text into chunks that end at a boundary of the caller's
// choice, such as a line end, so that the readers of neighbouring pieces of a
// file get each byte exactly once.
package chunk

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/base/memory"
)

const (
	// Slack is how many bytes after a chunk may be read, though not written.
	Slack = 128
	// LongestRecord is the most text that may lie between two cuts, with memory to spare.
	LongestRecord = 64 << 20
	// Size is the usual size of a chunk. With the kernel's copy it stays in a core's L2 cache.
	Size = 192 << 10

	firstStep = 4 << 10   // the first read past the end of a piece
	longWord  = 128 << 10 // the length at which Boundary.Shorten is tried
	unknown   = -1
)

// ErrTooLong is the error of more than Longest bytes without a cut. A message goes
// on with that size.
var ErrTooLong = errors.New("longer than")

// Longest returns the most text that may lie between two cuts for a thread with
// this budget. Callers hold a second copy, and a small budget may be overdrawn.
func Longest(budget *memory.Budget) int {
	return int(min(max(budget.Limit()/2, LongestRecord/4), LongestRecord))
}

// Feed reads the text from the start of a piece to the end of its file. It gives
// whole characters, and io.EOF with the file's last or after them.
type Feed func(p []byte) (int, error)

// ErrPieceEnd is what a Feed returns at the piece's end, once, with no text.
var ErrPieceEnd = errors.New("end of the piece")

// ErrCutShort is what a Feed returns in place of io.EOF if the text breaks off, so
// that what follows the last cut is dropped.
var ErrCutShort = errors.New("the text is cut short")

// Chunker cuts a feed into chunks that end at a boundary. If cut(x) is the first
// cut in the text after the stored offset x, a piece covers cut(Start) to
// cut(End), so neighbours meet exactly without talking to each other.
type Chunker struct {
	budget   *memory.Budget
	own      []byte // the buffer, unless the caller has lent one
	buffer   []byte
	lend     func(size int) []byte // may be nil, and may return nil
	from     Feed
	boundary Boundary

	low, high int // the text that is read but not handed out
	searched  int // no cut lies between low and here
	mark      int // where the search for cut(End) stands, once End is reached
	step      int // the size of the next read

	seeking   bool // cut(Start) is not found yet
	finished  bool // cut(End) is reached
	extending bool
	ended     bool  // the feed is used up
	skipped   int64 // the text before cut(Start)
	shortened int64
}

// NewChunker returns a chunker, which must be released.
func NewChunker(budget *memory.Budget) *Chunker { return &Chunker{budget: budget} }

// Reset starts on a piece, which may be the first of its file.
func (c *Chunker) Reset(from Feed, boundary Boundary, isFirst bool) {
	if cap(c.own) != 2*Size+Slack {
		c.Release()
		c.own = memory.Alloc[byte](c.budget, 2*Size+Slack)
	}
	*c = Chunker{
		budget: c.budget, own: c.own, buffer: c.own, from: from, boundary: boundary,
		mark: unknown, step: Size, seeking: !isFirst,
	}
	if boundary.First == nil {
		c.boundary.First = func([]byte) int { return -1 }
		c.seeking, c.finished, c.ended = false, !isFirst, !isFirst
	}
}

// ReadInto has the piece's chunks read into memory from lend, when that gives any.
// The chunker needs the memory until it has delivered its next chunk.
func (c *Chunker) ReadInto(lend func(size int) []byte) { c.lend = lend }

// Skipped returns how much text lies between the piece's start and its first chunk.
func (c *Chunker) Skipped() int64 { return c.skipped }

// Shortened returns how many bytes Boundary.Shorten has taken out of the piece.
func (c *Chunker) Shortened() int64 { return c.shortened }

// Release frees the buffer.
func (c *Chunker) Release() {
	memory.Free(c.budget, c.own)
	c.own, c.buffer = nil, nil
}

// Next returns the next chunk of the piece, or io.EOF.
func (c *Chunker) Next() ([]byte, error) {
	if c.seeking {
		if err := c.seekStart(); err != nil {
			return nil, err
		}
	}
	for !c.finished {
		if end, isLast := c.findEnd(); end != unknown {
			c.finished = isLast
			if end > c.low {
				return c.take(end)
			}
		} else if err := c.readMore(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// Extend returns the next chunk after the piece, or io.EOF.
func (c *Chunker) Extend() ([]byte, error) {
	c.mark, c.finished, c.extending = unknown, false, true
	defer func() { c.finished = true }()
	return c.Next()
}

// seekStart drops the text before cut(Start). A piece in which no cut is in
// sight is empty, which spares it from reading to the end of a huge record.
func (c *Chunker) seekStart() error {
	for {
		if at := c.boundary.First(c.buffer[c.low:c.high]); at >= 0 {
			c.skipped += int64(at)
			c.low += at
			c.searched, c.seeking = c.low, false
			return nil
		}
		if c.ended || c.mark != unknown && c.high-c.mark > 2*reach {
			c.low, c.searched, c.seeking, c.finished, c.ended = c.high, c.high, false, true, true
			return nil
		}
		keep := c.nearEnd(c.low, c.high)
		if c.mark != unknown {
			keep = min(keep, c.mark)
		}
		c.skipped += int64(keep - c.low)
		c.low, c.searched = keep, keep
		if err := c.read(); err != nil {
			return err
		}
	}
}

// findEnd returns where the next chunk can end, if the buffer shows it, and
// whether that is the end of the piece.
func (c *Chunker) findEnd() (end int, isLast bool) {
	if c.mark != unknown {
		if at := c.boundary.First(c.buffer[c.mark:c.high]); at >= 0 {
			return c.mark + at, true
		}
		c.mark = c.nearEnd(c.mark, c.high)
	}
	switch {
	case c.ended:
		return c.high, true
	case c.mark == unknown:
		return c.lateCut(c.high), false
	case c.mark-c.low > longWord/2: // a long record runs past the piece: hand out what precedes it
		return c.lateCut(c.mark), false
	}
	return unknown, false
}

// lateCut returns a cut not far before limit. Any will do, so it searches ever
// longer tails.
func (c *Chunker) lateCut(limit int) int {
	for tail, to := 64, limit; ; tail *= 4 {
		from := c.runeStart(limit-tail, c.searched)
		if at := c.boundary.First(c.buffer[from:to]); at >= 0 {
			// Go on to the last, or each word before a long record would be a chunk
			// that costs a search of that record.
			for ; at >= 0; at = c.boundary.First(c.buffer[from:to]) {
				from += at
			}
			return from
		}
		if from+2*reach < to {
			to = c.runeStart(from+2*reach, from)
		}
		if from == c.searched {
			c.searched = c.nearEnd(from, limit)
			return unknown
		}
	}
}

// nearEnd returns where a search from one offset to another, having failed, must
// begin again when there is more text.
func (c *Chunker) nearEnd(from, to int) int { return c.runeStart(to-2*reach, from) }

func (c *Chunker) runeStart(at, least int) int {
	for back := 1; back < utf8.UTFMax && at > least && !utf8.RuneStart(c.buffer[at]); back++ {
		at--
	}
	return max(at, least)
}

func (c *Chunker) take(end int) ([]byte, error) {
	chunk := c.buffer[c.low : end : end+Slack]
	if len(chunk) > Longest(c.budget) {
		record := chunk
		if at := c.boundary.First(chunk); at >= 0 {
			record = chunk[:at]
		}
		if len(bytes.TrimRight(record, "\r\n")) > Longest(c.budget) {
			return nil, ErrTooLong
		}
	}
	c.low, c.searched = end, end
	if c.isLent() { // the lender has it back with the chunk
		c.moveTo(c.own)
	}
	return chunk, nil
}

// readMore reads on when the buffer holds no cut to end a chunk at.
func (c *Chunker) readMore() error {
	held := c.high - c.low
	if held > longWord && c.boundary.Shorten != nil {
		dropped := held - len(c.boundary.Shorten(c.buffer[c.low:c.high]))
		c.high -= dropped
		c.shortened += int64(dropped)
		c.searched = c.nearEnd(c.low, c.high)
		if c.mark != unknown {
			c.mark = max(c.mark-dropped, c.searched)
		}
	}
	if c.high-c.low > Longest(c.budget)+2*reach {
		return ErrTooLong
	}
	return c.read()
}

func (c *Chunker) read() error {
	if c.low > 0 {
		c.moveTo(c.buffer)
	}
	if need := c.high + min(c.step, Size) + Slack; need > len(c.buffer) {
		c.grow(need)
	} else if c.lend != nil && !c.isLent() && need <= 2*Size {
		if lent := c.lend(need); lent != nil {
			c.moveTo(lent[:need])
		}
	}
	n, err := c.from(c.buffer[c.high:min(c.high+c.step, len(c.buffer)-Slack)])
	c.high += n
	c.step = max(c.step, min(2*c.step, Size))
	switch {
	case errors.Is(err, ErrPieceEnd):
		c.step = firstStep
		if !c.extending {
			c.mark = c.high
		}
	case errors.Is(err, io.EOF):
		c.ended = true
	case errors.Is(err, ErrCutShort):
		c.ended, c.high = true, max(c.low, c.lateCut(c.high))
	default:
		return err
	}
	return nil
}

func (c *Chunker) isLent() bool { return &c.buffer[0] != &c.own[0] }

// moveTo puts the held text at the start of a buffer, which becomes the current one.
func (c *Chunker) moveTo(buffer []byte) {
	from := c.low
	if c.mark != unknown {
		from = min(from, c.mark)
		c.mark -= from
	}
	copy(buffer, c.buffer[from:c.high])
	c.buffer, c.low, c.searched, c.high = buffer, c.low-from, c.searched-from, c.high-from
}

func (c *Chunker) grow(need int) {
	if need <= len(c.own) {
		c.moveTo(c.own)
		return
	}
	size := 2 * need
	if size > Longest(c.budget)/2 { // the last step, so that two huge buffers are never held
		size = max(Longest(c.budget)+4*Size, need+need/8)
	}
	old := c.own
	c.own = memory.Alloc[byte](c.budget, size)
	c.moveTo(c.own)
	memory.Free(c.budget, old)
}
