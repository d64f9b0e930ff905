package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	keptErrorBytes = 2 << 10 // of the end of standard error
	longestReport  = 4 << 10
	mostCounters   = 10_000 // of one task; Hadoop allows a job 120
)

// reporter reads a command's standard error.
type reporter struct {
	prefix string // "reporter:"
	log    func(line []byte)

	counters  map[string]int64
	status    string // the latest
	malformed string // the first reporter line that made no sense
	tail      []byte
	cut       bool // tail is not all
}

func (r *reporter) read(stderr io.Reader) error {
	lines := bufio.NewReaderSize(stderr, longestReport)
	for atStart := true; ; {
		line, err := lines.ReadSlice('\n')
		whole := !errors.Is(err, bufio.ErrBufferFull)
		for part := range bytes.FieldsFuncSeq(line, func(c rune) bool { return c == '\r' || c == '\n' }) {
			if report, found := bytes.CutPrefix(part, []byte(r.prefix)); found && atStart {
				r.take(string(report))
			} else {
				r.keep(part)
			}
		}
		atStart = whole
		switch {
		case len(r.counters) > mostCounters:
			return fmt.Errorf("a command reported more than %d different counters; write such figures as output", mostCounters)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && whole:
			return err
		}
	}
}

func (r *reporter) take(report string) {
	if status, found := strings.CutPrefix(report, "status:"); found {
		r.status = strings.TrimSpace(status)
		return
	}
	counter, found := strings.CutPrefix(report, "counter:")
	if cells := strings.Split(strings.TrimSpace(counter), ","); found && len(cells) == 3 {
		if amount, err := strconv.ParseInt(cells[2], 10, 64); err == nil {
			if r.counters == nil {
				r.counters = map[string]int64{}
			}
			r.counters[cells[0]+"."+cells[1]] += amount
			return
		}
	}
	if r.malformed == "" {
		r.malformed = r.prefix + report
	}
}

func (r *reporter) keep(line []byte) {
	r.log(line)
	r.tail = append(append(r.tail, '\n'), line...)
	if extra := len(r.tail) - keptErrorBytes; extra > 0 {
		r.tail, r.cut = r.tail[:copy(r.tail, r.tail[extra:])], true
	}
}

// errorTail returns the end of standard error, to follow a failure's message.
func (r *reporter) errorTail() string {
	if len(r.tail) == 0 {
		return ""
	}
	tail := r.tail
	if r.cut { // start at a whole line, if there is one
		tail = tail[max(bytes.IndexByte(tail, '\n'), 0):]
	}
	lines := strings.ToValidUTF8(strings.TrimPrefix(string(tail), "\n"), "\uFFFD")
	return "; its standard error ends:\n  " + strings.ReplaceAll(lines, "\n", "\n  ")
}
