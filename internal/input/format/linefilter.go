package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
)

// LongestLine is the most that a LineFilter is given as one line.
const LongestLine = 16 << 20

// LineFilter makes a file's text line by line.
type LineFilter interface {
	// Line appends the text that a line, without its end, adds.
	Line(text, line []byte) ([]byte, error)
	// End appends what follows from the end of the file.
	End(text []byte) ([]byte, error)
}

// ByLines returns a Format.NewFilter that starts a LineFilter for each file.
func ByLines(start func(*source.Part) LineFilter) func() func(*source.Part, io.Reader) io.Reader {
	return func() func(*source.Part, io.Reader) io.Reader {
		buffer := make([]byte, 64<<10)
		return func(part *source.Part, text io.Reader) io.Reader {
			lines := bufio.NewScanner(text)
			lines.Buffer(buffer, LongestLine)
			lines.Split(chunk.ScanLines)
			return &lineReader{name: part.Name, lines: lines, filter: start(part)}
		}
	}
}

type lineReader struct {
	name         string
	lines        *bufio.Scanner
	number       int64
	filter       LineFilter
	text, unread []byte
	err          error
}

func (r *lineReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.err = r.filterLine()
		r.unread = r.text
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *lineReader) filterLine() (err error) {
	r.number++
	r.text = r.text[:0]
	switch hasLine := r.lines.Scan(); {
	case errors.Is(r.lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: this line is longer than %s; --input-format text reads the file as it is",
			r.name, r.number, memory.Size(LongestLine))
	case r.lines.Err() != nil:
		return r.lines.Err()
	case !hasLine:
		if r.text, err = r.filter.End(r.text); err != nil {
			return err
		}
		return io.EOF
	}
	if r.text, err = r.filter.Line(r.text, r.lines.Bytes()); err != nil {
		return fmt.Errorf("%s:%d: %w", r.name, r.number, err)
	}
	return nil
}
