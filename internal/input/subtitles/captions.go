package subtitles

import (
	"bytes"
	"fmt"
	"time"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/markup"
)

const (
	longestCue = 1 << 20
	// mostRolledLines is more than a screen shows.
	mostRolledLines = 8
	// instant is too short to read a cue, or to see a gap between two.
	instant = 100 * time.Millisecond
)

// captions gives each line once, though rolling captions show it in several cues.
type captions struct {
	current, previous cue
	isRolling         bool // a cue has done nothing but scroll
	untagged          []byte
}

type cue struct {
	timing
	lines        []byte // each with its line end
	hasWordTimes bool
}

func (c *captions) isEmpty() bool { return len(c.current.lines) == 0 }

// add gives the current cue a line.
func (c *captions) add(line []byte) error {
	if len(c.current.lines)+len(line) > longestCue {
		return fmt.Errorf("a cue is longer than %s; --input-format text reads the file as it is", memory.Size(longestCue))
	}
	if text := bytes.TrimSpace(c.withoutTags(line)); len(text) > 0 {
		c.current.lines = append(markup.AppendUnescaped(c.current.lines, text), '\n')
	}
	return nil
}

// next appends the current cue's new lines, and starts another.
func (c *captions) next(text []byte, times timing) []byte {
	text = append(text, c.current.lines[c.rolled():]...)
	c.previous, c.current = c.current, cue{timing: times, lines: c.previous.lines[:0]}
	return text
}

// rolled returns how much of the cue's start is still on the screen from the cue
// before. A cue that only repeats, and lasts, is something said twice.
func (c *captions) rolled() int {
	now, before := &c.current, &c.previous
	if !c.isRolling && now.start > before.end+instant {
		return 0
	}
	shared, end := 0, 0
	for range mostRolledLines {
		length := bytes.IndexByte(now.lines[end:], '\n')
		if length < 0 {
			break
		}
		end += length + 1
		isNew := end == len(now.lines) && now.hasWordTimes
		if rest, ok := bytes.CutSuffix(before.lines, now.lines[:end]); ok && !isNew && endsLine(rest) {
			shared = end
		}
	}
	if shared == 0 || shared < len(now.lines) {
		return shared
	}
	if now.end-now.start <= instant || before.hasWordTimes {
		c.isRolling = true
	}
	if c.isRolling {
		return shared
	}
	return 0
}

func endsLine(text []byte) bool { return len(text) == 0 || text[len(text)-1] == '\n' }

// withoutTags drops tags such as <i>, <v Ann>, <00:01.500> and {\an8}, and the
// readings in <rt>. A < that opens none is text.
func (c *captions) withoutTags(line []byte) []byte {
	text, isReading := c.untagged[:0], false
	for len(line) > 0 {
		tag := tagAt(line)
		switch {
		case len(tag) == 0 && !isReading:
			text = append(text, line[0])
		case len(tag) == 0:
		case tag[1]-'0' <= 9:
			c.current.hasWordTimes = true
		case bytes.HasPrefix(tag, []byte("<br")):
			text = append(text, ' ')
		case bytes.HasPrefix(tag, []byte("<rt")):
			isReading = true
		case bytes.HasPrefix(tag, []byte("</r")):
			isReading = false
		}
		line = line[max(len(tag), 1):]
	}
	c.untagged = text
	return text
}

// tagAt returns the tag that a line starts with, or nil.
func tagAt(line []byte) []byte {
	const longestTag = 256
	if len(line) < 3 || line[0] != '<' && line[0] != '{' {
		return nil
	}
	line = line[:min(len(line), longestTag)]
	switch second := line[1]; {
	case line[0] == '{' && second == '\\':
		return line[:bytes.IndexByte(line, '}')+1]
	case line[0] == '{':
	case second == '/', (second|0x20)-'a' < 26:
		return line[:bytes.IndexByte(line, '>')+1]
	default:
		if _, rest, ok := cutTime(line[1:]); ok && bytes.HasPrefix(rest, []byte(">")) {
			return line[:len(line)-len(rest)+1]
		}
	}
	return nil
}
