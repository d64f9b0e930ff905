package charset

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	vector "github.com/segmentio/asm/utf8"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

// Decoder turns bytes into valid UTF-8. Text that already is goes straight into
// the caller's buffer.
type Decoder struct {
	from       io.Reader
	raw        bool
	transcoder transform.Transformer // nil for UTF-8
	backlog    []byte                // read but not decoded; it lies in storage
	storage    []byte
	ended      bool
	faulty     bool
}

// Reset starts on a text without its byte order mark.
func (d *Decoder) Reset(from io.Reader, set *Charset) {
	*d = Decoder{from: from, raw: set.Name == Raw.Name, storage: d.storage}
	if set.encoding != nil {
		d.transcoder = set.encoding.NewDecoder()
	}
}

// Faulty reports whether any bytes so far did not fit the charset.
func (d *Decoder) Faulty() bool { return d.faulty }

// Read gives whole characters, so p must have room for one.
func (d *Decoder) Read(p []byte) (n int, err error) {
	switch {
	case d.raw:
		return chunk.Fill(d.from, p)
	case d.transcoder != nil:
		n, err = d.transcode(p)
	case len(d.backlog) >= utf8.UTFMax:
		n = d.repair(p)
	default:
		n, err = d.validate(p)
	}
	if err == nil && d.ended && len(d.backlog) == 0 {
		err = io.EOF
	}
	return n, err
}

// readAfterBacklog fills p with the backlog and what follows it.
func (d *Decoder) readAfterBacklog(p []byte) ([]byte, error) {
	n := copy(p, d.backlog)
	if d.ended {
		return p[:n], nil
	}
	more, err := chunk.Fill(d.from, p[n:])
	if errors.Is(err, io.EOF) {
		d.ended, err = true, nil
	}
	return p[:n+more], err
}

func (d *Decoder) validate(p []byte) (int, error) {
	read, err := d.readAfterBacklog(p)
	if err != nil {
		return 0, err
	}
	valid := len(read)
	if !d.ended {
		valid = wholeRunes(read)
	}
	isValid := vector.Valid(read[:valid])
	if !isValid {
		valid = 0
	}
	d.storage = append(d.storage[:0], read[valid:]...)
	d.backlog = d.storage
	if !isValid {
		return d.repair(p), nil
	}
	return valid, nil
}

// repair moves the backlog to p, reading each byte that is not UTF-8 as
// Windows-1252. Only the blocks that hold such a byte take the slow path.
func (d *Decoder) repair(p []byte) (n int) {
	const blockSize = 512
	for len(d.backlog) > 0 && len(p)-n >= utf8.UTFMax {
		block := d.backlog[:min(len(d.backlog), blockSize, len(p)-n)]
		block = block[:wholeRunes(block)]
		if len(block) > 0 && vector.Valid(block) {
			n += copy(p[n:], block)
			d.backlog = d.backlog[len(block):]
			continue
		}
		for left := max(len(block), 1); left > 0 && len(p)-n >= utf8.UTFMax; {
			r, size := rune(d.backlog[0]), 1
			if r >= utf8.RuneSelf {
				if !d.ended && !utf8.FullRune(d.backlog) {
					return n
				}
				r, size = utf8.DecodeRune(d.backlog)
				if size == 1 {
					r, d.faulty = charmap.Windows1252.DecodeByte(d.backlog[0]), true
				}
			}
			n += utf8.EncodeRune(p[n:], r)
			d.backlog, left = d.backlog[size:], left-size
		}
	}
	return n
}

func (d *Decoder) transcode(p []byte) (n int, err error) {
	const longestSequence = 16
	if len(d.backlog) < longestSequence {
		size := max(len(p), 2*longestSequence)
		if cap(d.storage) < size {
			d.storage = make([]byte, size)
		}
		if d.backlog, err = d.readAfterBacklog(d.storage[:size]); err != nil {
			return 0, err
		}
	}
	n, used, err := d.transcoder.Transform(p, d.backlog, d.ended)
	d.backlog = d.backlog[used:]
	d.faulty = d.faulty || bytes.Contains(p[:n], []byte("\ufffd"))
	if errors.Is(err, transform.ErrShortDst) || errors.Is(err, transform.ErrShortSrc) && !d.ended {
		err = nil
	}
	return n, err
}

// wholeRunes returns the length of data without a character cut off at its end.
func wholeRunes(data []byte) int {
	for at := len(data) - 1; at >= 0 && at > len(data)-utf8.UTFMax; at-- {
		if utf8.RuneStart(data[at]) {
			if utf8.FullRune(data[at:]) {
				break
			}
			return at
		}
	}
	return len(data)
}

// Decode returns data as UTF-8, perhaps in the same memory.
func (c *Charset) Decode(data []byte) []byte {
	if c.encoding == nil && vector.Valid(data) {
		return data
	}
	text, _ := io.ReadAll(c.NewReader(bytes.NewReader(data))) // no decoder fails
	return text
}

// NewReader returns the text of stored bytes that have no byte order mark.
func (c *Charset) NewReader(stored io.Reader) io.Reader {
	var d Decoder
	d.Reset(stored, c)
	return d.Buffered()
}

// Buffered returns the decoder as a reader that needs no room for a whole character.
func (d *Decoder) Buffered() io.Reader { return &buffered{from: d} }

type buffered struct {
	from    *Decoder
	storage [64]byte
	unread  []byte
	err     error
}

func (b *buffered) Read(p []byte) (n int, _ error) {
	if len(b.unread) == 0 && b.err == nil && len(p) >= len(b.storage) {
		return b.from.Read(p)
	}
	for len(b.unread) == 0 && b.err == nil {
		n, b.err = b.from.Read(b.storage[:])
		b.unread = b.storage[:n]
	}
	if len(b.unread) == 0 {
		return 0, b.err
	}
	n = copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}
