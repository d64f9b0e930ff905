package timestamp

var (
	months = [...]string{"january", "february", "march", "april", "may", "june", "july",
		"august", "september", "october", "november", "december"}
	weekdays  = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	halves    = [...]string{"am", "pm"}
	universal = [...]string{"z", "utc", "gmt"}
)

// reading is a place in a text and the fields read so far. After a failure its
// methods go on harmlessly, so that a form can be written as a plain sequence.
type reading struct {
	text              []byte
	at                int
	failed, ambiguous bool

	year, month, day, hour, minute, second, nanos int
	shift                                         int64 // seconds to add
}

func (r *reading) require(ok bool) { r.failed = r.failed || !ok }

func (r *reading) peek(ahead int) byte {
	if r.at+ahead < len(r.text) {
		return r.text[r.at+ahead]
	}
	return 0
}

func (r *reading) take(c byte) bool {
	if r.at == len(r.text) || r.text[r.at] != c {
		return false
	}
	r.at++
	return true
}

func (r *reading) need(c byte) { r.require(r.take(c)) }

// spaces also skips the narrow no-break space that newer systems put before AM.
func (r *reading) spaces() {
	for r.take(' ') {
	}
	if r.peek(0) == 0xE2 && r.peek(1) == 0x80 && r.peek(2) == 0xAF {
		r.at += 3
	}
}

// gap skips the punctuation between two fields.
func (r *reading) gap() {
	start := r.at
	for r.take(' ') || r.take(',') || r.take('-') || r.take('/') || r.take('.') || r.take(':') || r.take('_') {
	}
	r.require(r.at > start)
}

func (r *reading) digitsAhead() (n int) {
	for r.peek(n)-'0' <= 9 {
		n++
	}
	return n
}

func (r *reading) number(fewest, most int) (value int) {
	n := 0
	for ; n < most && r.peek(0)-'0' <= 9; n++ {
		value = value*10 + int(r.peek(0)-'0')
		r.at++
	}
	r.require(n >= fewest)
	return value
}

// name reads a word that is one of names, whole or cut to three letters or
// more, in any case. It returns the name's index, or -1 having read nothing.
func (r *reading) name(names []string) int {
	length := 0
	for r.peek(length)|0x20-'a' < 26 {
		length++
	}
	for i, name := range names {
		matches := length <= len(name) && length >= min(3, len(name))
		for j := 0; matches && j < length; j++ {
			matches = r.peek(j)|0x20 == name[j]
		}
		if matches {
			r.at += length
			return i
		}
	}
	return -1
}

func (r *reading) monthName() { r.month = r.name(months[:]) + 1 }

func (r *reading) anyYear() {
	if r.digitsAhead() == 2 {
		r.shortYear()
	} else {
		r.year = r.number(4, 4)
	}
}

// shortYear reads 69 to 68 as 1969 to 2068, as POSIX does.
func (r *reading) shortYear() { r.year = 1969 + (r.number(2, 2)+31)%100 }

func (r *reading) fraction() {
	if r.take('.') || r.take(',') {
		r.fractionDigits()
	}
}

func (r *reading) fractionDigits() {
	width := r.digitsAhead()
	r.nanos = r.number(1, 9)
	for i := width; i < 9; i++ {
		r.nanos *= 10
	}
	r.at += max(0, width-9)
}

func (r *reading) halfOfDay() bool {
	half := r.name(halves[:])
	if half >= 0 {
		r.require(r.hour <= 12)
		r.hour = r.hour%12 + 12*half
	}
	return half >= 0
}

// zone reads Z, UTC, +02, -0530, GMT+1 or +05:30.
func (r *reading) zone() bool {
	named := r.name(universal[:]) >= 0
	sign := int64(1)
	if r.take('+') {
		sign = -1
	} else if !r.take('-') {
		return named
	}
	hours, minutes := r.number(1, 2), 0
	if r.take(':') || r.digitsAhead() > 0 {
		minutes = r.number(2, 2)
	}
	r.require(hours < 24 && minutes < 60)
	r.shift += sign * int64(hours*3600+minutes*60)
	return true
}
