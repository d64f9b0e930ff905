package clean

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/sortpartition"
)

// copyLines copies JSON Lines or CSV. The file's own reader says on which lines the
// dropped records lie, and all other bytes are kept as they are, in any encoding.
func (k *copier) copyLines(pieces []source.Piece) error {
	found, err := k.findLines(pieces)
	if errors.Is(err, input.ErrNotLines) {
		return fmt.Errorf("--clean cannot copy %s: %w; convert it, as with jq -c", k.plan.File(pieces[0].File).Path, err)
	} else if err != nil {
		return err
	}
	gaps := sortpartition.NewMerger(k.task.Context(), found, nil)
	defer gaps.Close()
	return k.reader.Original(pieces, func(file input.Original) error {
		return k.write(file, file.Packing, func(to io.Writer) error {
			set := file.Charset()
			text := newLineCopier(file.Bytes(0), set.LineFeed())
			if _, err := io.CopyN(to, text.from, int64(set.Mark)); err != nil {
				return err
			}
			for gaps.Next() {
				first, count := int64(binary.BigEndian.Uint64(gaps.Key)), int64(binary.BigEndian.Uint64(gaps.Value))
				if err := text.leaveOut(to, first, count); errors.Is(err, io.EOF) {
					return fmt.Errorf("--clean cannot find line %d of %s; save the file as UTF-8", first, file.Name)
				} else if err != nil {
					return err
				}
			}
			if err := gaps.Err(); err != nil {
				return err
			}
			_, err := text.from.WriteTo(to)
			return err
		})
	})
}

// findLines returns the first line of each dropped record of a file, with the number of its lines.
func (k *copier) findLines(pieces []source.Piece) (sortpartition.Runs, error) {
	gaps := k.task.NewSorter()
	defer gaps.Close()
	var first, count [8]byte
	err := k.reader.RecordLines(pieces, func(at input.RecordLines) bool {
		if k.drops.take(at.Record) {
			binary.BigEndian.PutUint64(first[:], uint64(at.First))
			binary.BigEndian.PutUint64(count[:], uint64(at.Count))
			gaps.Add(first[:], count[:])
		}
		return k.drops.areLeft() && k.task.Context().Err() == nil
	})
	if err = errors.Join(err, k.task.Err()); err != nil {
		return nil, err
	}
	return gaps.TakeRuns()
}

// lineCopier passes on stored text line by line. LF, CRLF and CR all end lines.
type lineCopier struct {
	from                 *bufio.Reader
	feed, carriageReturn []byte // LF and CR in the text's encoding
	line                 int64  // the next, from 1
}

func newLineCopier(text io.Reader, feed []byte) *lineCopier {
	carriageReturn := bytes.ReplaceAll(feed, []byte("\n"), []byte("\r"))
	return &lineCopier{from: bufio.NewReaderSize(text, 128<<10), feed: feed, carriageReturn: carriageReturn, line: 1}
}

// leaveOut copies the lines before first, and passes over so many from there on. It
// returns io.EOF if there are too few.
func (c *lineCopier) leaveOut(to io.Writer, first, count int64) error {
	if err := c.copyUpTo(to, first); err != nil {
		return err
	}
	if _, err := c.from.Peek(1); err != nil {
		return err
	}
	if err := c.copyUpTo(io.Discard, first+count); !errors.Is(err, io.EOF) { // the last line needs no end
		return err
	}
	return nil
}

func (c *lineCopier) copyUpTo(to io.Writer, line int64) error {
	unit := len(c.feed)
	for c.line < line {
		text, err := c.from.Peek(max(c.from.Buffered(), 2*unit))
		if len(text) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		size := 0
		for ; c.line < line; c.line++ {
			length, isWhole := c.firstLine(text[size:], err != nil)
			size += length
			if !isWhole {
				break
			}
		}
		if _, err := to.Write(text[:size]); err != nil {
			return err
		}
		_, _ = c.from.Discard(size) // it is in the buffer
	}
	return nil
}

// firstLine returns how much of text surely belongs to its first line, and whether that holds the line's end.
func (c *lineCopier) firstLine(text []byte, isLast bool) (length int, isWhole bool) {
	unit := len(c.feed)
	if unit == 1 {
		line, _ := chunk.CutLine(text)
		length = len(line)
	}
	for ; length+unit <= len(text); length += unit {
		switch rest := text[length:]; {
		case bytes.HasPrefix(rest, c.feed):
			return length + unit, true
		case !bytes.HasPrefix(rest, c.carriageReturn):
		case len(rest) < 2*unit && !isLast: // an LF may follow
			return length, false
		case bytes.HasPrefix(rest[unit:], c.feed):
			return length + 2*unit, true
		default:
			return length + unit, true
		}
	}
	if isLast {
		return len(text), false
	}
	return length, false
}
