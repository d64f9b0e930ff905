package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	blockSize   = 128 << 10
	longestLine = 64 << 20
)

var errLongLine = fmt.Errorf("a line is longer than %d MiB", longestLine>>20)

// lineReader reads blocks of whole lines. LF, CR, CRLF and the end of the text
// all end a line, and all come out as LF.
type lineReader struct{ buffer []byte }

func (l *lineReader) each(from io.Reader, take func(block []byte) error) error {
	held, afterCR := 0, false // the held bytes are the start of a line
	for {
		if len(l.buffer)-held < blockSize/2 {
			l.buffer = slices.Grow(l.buffer[:held], max(held, blockSize))
			l.buffer = l.buffer[:cap(l.buffer)]
		}
		n, readErr := from.Read(l.buffer[held:])
		var fresh []byte
		fresh, afterCR = withLineFeeds(l.buffer[held:held+n], afterCR)
		if last := bytes.LastIndexByte(fresh, '\n'); last < 0 {
			held += len(fresh)
		} else if err := take(l.buffer[:held+last+1]); err != nil {
			return err
		} else {
			held = copy(l.buffer, fresh[last+1:])
		}
		switch {
		case held > longestLine:
			return errLongLine
		case errors.Is(readErr, io.EOF) && held > 0:
			return take(append(l.buffer[:held], '\n'))
		case errors.Is(readErr, io.EOF):
			return nil
		case readErr != nil:
			return readErr
		}
	}
}

// withLineFeeds rewrites CR and CRLF in place. afterCR says that a CR came just
// before text, and endsInCR says the same for the next call.
func withLineFeeds(text []byte, afterCR bool) (rewritten []byte, endsInCR bool) {
	if len(text) == 0 || !afterCR && bytes.IndexByte(text, '\r') < 0 {
		return text, afterCR
	}
	rewritten, endsInCR = text[:0], text[len(text)-1] == '\r'
	for found := true; found; afterCR = true {
		if afterCR && len(text) > 0 && text[0] == '\n' {
			text = text[1:]
		}
		var line []byte
		line, text, found = bytes.Cut(text, []byte{'\r'})
		rewritten = append(rewritten, line...)
		if found {
			rewritten = append(rewritten, '\n')
		}
	}
	return rewritten, endsInCR
}

// cutLine returns the first line of a block, without its end, and the others.
func cutLine(block []byte) (line, rest []byte) {
	end := bytes.IndexByte(block, '\n')
	return block[:end], block[end+1:]
}

// splitter finds the key of a line: its first fields.
type splitter struct {
	separator []byte
	fields    int
}

// split makes all of a line its key if it has too few separators.
func (s splitter) split(line []byte) (key, value []byte) {
	start := 0
	for field := 1; ; field++ {
		var at int
		if len(s.separator) == 1 {
			at = bytes.IndexByte(line[start:], s.separator[0])
		} else {
			at = bytes.Index(line[start:], s.separator)
		}
		if at < 0 {
			return line, nil
		}
		start += at + len(s.separator)
		if field >= s.fields {
			return line[:start-len(s.separator)], line[start:]
		}
	}
}

// rejoiner splits lines and writes each as key, joiner and value.
type rejoiner struct {
	splitter
	joiner []byte
	buffer []byte
}

// rejoin returns block itself if no line changes, which is usual.
func (r *rejoiner) rejoin(block []byte) (rejoined []byte, lines int) {
	keepsSeparator := bytes.Equal(r.separator, r.joiner)
	r.buffer = r.buffer[:0]
	copied := 0 // the bytes of block that the buffer stands for
	for rest := block; len(rest) > 0; lines++ {
		start := len(block) - len(rest)
		var line []byte
		line, rest = cutLine(rest)
		if key, value := r.split(line); !keepsSeparator || len(key) == len(line) {
			r.buffer = append(append(r.buffer, block[copied:start+len(key)]...), r.joiner...)
			copied = start + len(line) - len(value)
		}
	}
	if copied == 0 && len(r.buffer) == 0 {
		return block, lines
	}
	r.buffer = append(r.buffer, block[copied:]...)
	return r.buffer, lines
}

// lineWriter collects pairs into blocks of lines.
type lineWriter struct {
	joiner []byte
	write  func(block []byte) error
	buffer []byte
}

func (w *lineWriter) add(key, value []byte, repeats int) error {
	for repeats > 0 {
		start := len(w.buffer)
		w.buffer = append(append(append(append(w.buffer, key...), w.joiner...), value...), '\n')
		size := len(w.buffer) - start
		for repeats--; repeats > 0 && len(w.buffer) < blockSize; {
			copies := min(repeats, (len(w.buffer)-start)/size)
			w.buffer = append(w.buffer, w.buffer[start:start+copies*size]...)
			repeats -= copies
		}
		if len(w.buffer) >= blockSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *lineWriter) flush() error {
	block := w.buffer
	w.buffer = w.buffer[:0]
	return w.write(block)
}
