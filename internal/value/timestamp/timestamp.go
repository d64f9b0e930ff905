// Package timestamp reads dates and times as tables hold them, without
// allocating. A time with no zone is taken as UTC.
package timestamp

import (
	"errors"
	"fmt"
	"strings"
)

// Time is an instant: seconds and nanoseconds since 1970 began in UTC.
type Time struct {
	Seconds int64
	Nanos   int32
}

// AppendKey appends nine bytes that sort as the times do.
func (t Time) AppendKey(dst []byte) []byte {
	s, n := t.Seconds+1<<39, t.Nanos
	return append(dst, byte(s>>32), byte(s>>24), byte(s>>16), byte(s>>8), byte(s),
		byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}

// Why a text is not read. Each completes a sentence that starts with the text.
var (
	ErrSyntax    = errors.New("is not a time")
	ErrAmbiguous = errors.New("may have the day or the month first; " +
		"say which with --time-format dmy or --time-format mdy")
)

// Format says how times are written. Its zero value reads every usual form,
// but refuses a date such as 01/02/2024.
type Format struct {
	first   byte   // 'd' or 'm': which comes first in such a date
	pattern string // as for strptime, in place of the usual forms
}

// The usual forms, with 01/02/2024 in February or in January.
var (
	DayFirst   = Format{first: 'd'}
	MonthFirst = Format{first: 'm'}
)

// NewFormat takes "", "dmy", "mdy" or a pattern as for strptime.
func NewFormat(spec string) (Format, error) {
	switch strings.ToLower(spec) {
	case "":
		return Format{}, nil
	case "dmy":
		return DayFirst, nil
	case "mdy":
		return MonthFirst, nil
	}
	pattern := strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M",
		"%D", "%m/%d/%y", "%-", "%").Replace(spec)
	if !strings.Contains(pattern, "%") {
		return Format{}, fmt.Errorf("%q is not dmy, mdy or a pattern such as '%%d/%%m/%%Y %%H:%%M'", spec)
	}
	for i := 0; i < len(pattern); i++ {
		if pattern[i] != '%' {
			continue
		}
		i++
		if i == len(pattern) || strings.IndexByte(directives, pattern[i]) < 0 {
			return Format{}, fmt.Errorf("in %q, each %% must be followed by one of %sFTRD", spec, directives)
		}
	}
	return Format{pattern: pattern}, nil
}

// Parse reads one time.
func (f Format) Parse(text []byte) (Time, error) {
	r := reading{text: text, year: 1970, month: 1, day: 1}
	if f.pattern != "" {
		r.follow(f.pattern)
	} else if !r.plainISO() {
		r.usual(f.first)
	}
	t, ok := r.instant()
	switch {
	case !ok:
		return Time{}, ErrSyntax
	case r.ambiguous:
		return Time{}, ErrAmbiguous
	}
	return t, nil
}

// instant checks the fields that were read, and adds them up.
func (r *reading) instant() (Time, bool) {
	endOfDay := r.hour == 24 && r.minute|r.second|r.nanos == 0
	if r.failed || r.at < len(r.text) || r.month < 1 || r.month > 12 || r.day < 1 ||
		r.day > 28 && r.day > daysIn(r.year, r.month) ||
		r.hour > 23 && !endOfDay || r.minute > 59 || r.second > 60 {
		return Time{}, false
	}
	days := daysSince1970(r.year, r.month, r.day)
	return Time{int64(days)*86400 + int64(r.hour*3600+r.minute*60+r.second) + r.shift, int32(r.nanos)}, true
}

func daysIn(year, month int) int {
	return daysSince1970(year+month/12, month%12+1, 1) - daysSince1970(year, month, 1)
}

func daysSince1970(year, month, day int) int {
	// Years that start in March end on the leap day. 400 more keep them positive.
	y, m := uint(year+400), uint(month-3)
	if month < 3 {
		y, m = y-1, m+12
	}
	return int(y*365+y/4-y/100+y/400+(153*m+2)/5) + day - 865566
}

// Resembles reports whether text starts as a date or a time of day does, so
// that a user may expect it to be read as one.
func Resembles(text []byte) bool {
	r := reading{text: text}
	if r.name(weekdays[:]) >= 0 || r.name(months[:]) >= 0 {
		return true
	}
	r.number(1, 4)
	r.gap()
	return !r.failed && (r.digitsAhead() > 0 || r.name(months[:]) >= 0)
}
