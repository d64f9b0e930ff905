package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/input/chunk"
)

const windowSize = 64 << 10 // with its positions, this stays in the second-level cache

var errLongRow = fmt.Errorf("the row is longer than %d MiB, the most that can be read", chunk.LongestRecord>>20)

// window holds the part of a text that is being read. The text is made to end
// in a line end, and a CRLF is never cut in two.
type window struct {
	source io.Reader
	data   []byte
	at     int   // the start of what is unread
	skip   int64 // lines to pass over before anything is read
	ended  bool
	heldCR bool // a CR was kept back, to see what follows
}

func (w *window) reset(source io.Reader) { *w = window{source: source, data: w.data[:0]} }

// slide drops what has been read, and reads more after the rest.
func (w *window) slide() error {
	rest, buffer := w.data[w.at:], w.data[:cap(w.data)]
	if len(rest) > chunk.LongestRecord {
		return errLongRow
	}
	if size := max(windowSize, min(2*len(rest), chunk.LongestRecord)+16); size > len(buffer) {
		buffer = make([]byte, size)
	}
	size := copy(buffer, rest)
	if w.heldCR {
		buffer[size] = '\r'
		size++
	}
	var err error
	for n := 0; size < len(buffer)-1 && err == nil; size += n {
		n, err = w.source.Read(buffer[size : len(buffer)-1])
	}
	w.data, w.at, w.heldCR = buffer[:size], 0, false
	switch {
	case errors.Is(err, io.EOF):
		w.ended = true
		if size > 0 && !chunk.IsLineEnd(buffer[size-1]) {
			w.data = append(w.data, '\n')
		}
	case err != nil:
		return err
	case buffer[size-1] == '\r':
		w.data, w.heldCR = buffer[:size-1], true
	}
	for ; w.skip > 0 && bytes.ContainsAny(w.data[w.at:], "\r\n"); w.skip-- {
		w.at += skipLines(w.data[w.at:], 1)
	}
	return nil
}

// isCRLF reports whether data[at] is a CR that an LF follows.
func isCRLF(data []byte, at int) bool {
	return data[at] == '\r' && at+1 < len(data) && data[at+1] == '\n'
}
