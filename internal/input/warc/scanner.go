package warc

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

const (
	magic = "WARC/"
	// padding may lie between records: line ends, and what editors add.
	padding       = "\r\n \t\ufeff"
	longestHeader = 128 << 10
)

// scanner goes from record to record by their lengths, and never by what they hold.
type scanner struct {
	name   string
	from   *bufio.Reader
	offset int64 // of the next byte, in the unpacked file
	start  int64 // of the current record
	left   int64 // of its block
}

func (s *scanner) reset(name string, from io.Reader, offset, end int64) {
	if s.from == nil {
		s.from = bufio.NewReaderSize(nil, longestHeader)
	}
	s.from.Reset(&sparing{from, end - offset})
	s.name, s.offset, s.start, s.left = name, offset, offset, 0
}

// sparing reads little past the end of a piece, where only one record is wanted.
type sparing struct {
	from io.Reader
	left int64
}

func (s *sparing) Read(p []byte) (int, error) {
	const step = 8 << 10
	n, err := s.from.Read(p[:min(int64(len(p)), max(s.left, -s.left, step))])
	s.left -= int64(n)
	return n, err
}

func (s *scanner) where(start int64) string {
	return fmt.Sprintf("%s, record at byte %d", s.name, start)
}

var errCutShort = errors.New("the file ends inside a record")

// cutShort tells an early end of the file from a clean one.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return errCutShort
	}
	return err
}

func (s *scanner) skip(count int64) error {
	skipped, err := s.from.Discard(int(count))
	s.offset += int64(skipped)
	return cutShort(err)
}

// seek moves past the current record to the next, or returns io.EOF.
func (s *scanner) seek() error {
	if err := s.skip(s.left); err != nil {
		return err
	}
	s.left = 0
	for {
		ahead, err := s.from.Peek(len(magic))
		rest := bytes.TrimLeft(ahead, padding)
		switch {
		case string(ahead) == magic:
			return nil
		case len(rest) < len(ahead):
			if err := s.skip(int64(len(ahead) - len(rest))); err != nil {
				return err
			}
		case err != nil && (len(ahead) == 0 || !errors.Is(err, io.EOF)):
			return err
		case bytes.HasPrefix([]byte(magic), ahead):
			s.start = s.offset
			return cutShort(err)
		default:
			return fmt.Errorf("%s: no record starts where its Content-Length ends; the file is damaged, "+
				"or its line ends or encoding were changed; copy it again as it was", s.where(s.start))
		}
	}
}

// header is valid until the scanner reads on.
type header struct {
	recordType, url, date, language, contentType, identifiedType []byte
}

// readHeader follows seek.
func (s *scanner) readHeader() (h header, _ error) {
	s.start = s.offset
	lines, err := s.peekHeader(longestHeader)
	if err != nil {
		return h, err
	} else if lines == nil {
		return h, fmt.Errorf("%s: the header is %w %s", s.where(s.start), chunk.ErrTooLong, memory.Size(longestHeader))
	}
	var length []byte
	eachField(lines, func(name, value []byte) {
		switch string(name) {
		case "warc-type":
			h.recordType = value
		case "warc-target-uri":
			h.url = value
		case "warc-date":
			h.date = value
		case "warc-identified-content-language":
			h.language = value
		case "warc-identified-payload-type":
			h.identifiedType = value
		case "content-type":
			h.contentType = value
		case "content-length":
			length = value
		}
	})
	size, err := strconv.ParseUint(string(length), 10, 62)
	if err != nil {
		return h, fmt.Errorf("%s: the header has no valid Content-Length; the file is damaged", s.where(s.start))
	}
	s.left = int64(size)
	return h, s.skip(int64(len(lines)))
}

// peekHeader returns the lines up to and with an empty one, or nil if the next limit
// bytes have none.
func (s *scanner) peekHeader(limit int) ([]byte, error) {
	for size := min(s.from.Buffered(), limit); ; size = min(max(2*size, 1<<10), limit) {
		ahead, err := s.from.Peek(size)
		if end := headerEnd(ahead); end >= 0 {
			return ahead[:end], nil
		}
		if err != nil || size == limit {
			return nil, cutShort(err)
		}
	}
}

func headerEnd(data []byte) int {
	for at := 0; ; {
		length := bytes.IndexByte(data[at:], '\n')
		if length < 0 {
			return -1
		}
		if length == 0 || length == 1 && data[at] == '\r' {
			return at + length + 1
		}
		at += length + 1
	}
}

// eachField gives the fields of a WARC or HTTP header, with their names in lower
// case. It changes the lines to do so.
func eachField(lines []byte, take func(name, value []byte)) {
	for len(lines) > 0 {
		end := bytes.IndexByte(lines, '\n')
		for end >= 0 && end+1 < len(lines) && (lines[end+1] == ' ' || lines[end+1] == '\t') { // it is folded
			lines[end] = ' '
			end += bytes.IndexByte(lines[end:], '\n')
		}
		line := lines[:end]
		lines = lines[end+1:]
		if colon := bytes.IndexByte(line, ':'); colon > 0 {
			lower(line[:colon])
			take(line[:colon], bytes.TrimSpace(line[colon+1:]))
		}
	}
}

// lower is right for letters, digits and hyphens.
func lower(name []byte) {
	for ; len(name) >= 8; name = name[8:] {
		binary.LittleEndian.PutUint64(name, binary.LittleEndian.Uint64(name)|0x2020202020202020)
	}
	for i := range name {
		name[i] |= 0x20
	}
}

// appendBlock appends what is left of the record.
func (s *scanner) appendBlock(data []byte) ([]byte, error) {
	start, size := len(data), int(s.left)
	data = slices.Grow(data, size)[:start+size]
	n, err := chunk.Fill(s.from, data[start:])
	s.offset, s.left = s.offset+int64(n), 0
	if n == size && errors.Is(err, io.EOF) {
		return data, nil
	}
	return data, cutShort(err)
}
