package subtitles

import (
	"bytes"
	"time"

	"github.com/rankfold/rankfold/internal/base/lazy"
)

type timing struct{ start, end time.Duration }

// timingOf reads START --> END, which settings may follow.
func timingOf(line []byte) (times timing, ok bool) {
	line = bytes.TrimSpace(line)
	if len(line) == 0 || line[0]-'0' > 9 {
		return times, false
	}
	times.start, line, ok = cutTime(line)
	line, hasArrow := bytes.CutPrefix(bytes.TrimSpace(line), []byte(arrow))
	if !ok || !hasArrow {
		return times, false
	}
	times.end, _, ok = cutTime(bytes.TrimSpace(line))
	return times, ok
}

// cutTime reads [HOURS:]MINUTES:SECONDS[.FRACTION], with a point or a comma.
func cutTime(text []byte) (_ time.Duration, rest []byte, ok bool) {
	var seconds, field, fraction time.Duration
	at, colons := 0, 0
	for ; at < len(text) && (text[at]-'0' <= 9 || text[at] == ':'); at++ {
		if text[at] == ':' {
			seconds, field, colons = (seconds+field)*60, 0, colons+1
		} else {
			field = field*10 + time.Duration(text[at]-'0')
		}
	}
	if at < len(text) && (text[at] == '.' || text[at] == ',') {
		at++
		for unit := time.Second / 10; at < len(text) && text[at]-'0' <= 9; at, unit = at+1, unit/10 {
			fraction += unit * time.Duration(text[at]-'0')
		}
	}
	return (seconds+field)*time.Second + fraction, text[at:], colons > 0
}

var brokenTiming = lazy.Regexp(`^\S*\d:\S*\d\S*\s*-+ ?>`)

func looksLikeTiming(line []byte) bool {
	return bytes.IndexByte(line, '>') > 0 && brokenTiming().Match(line)
}
