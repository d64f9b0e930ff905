package timestamp

import "encoding/binary"

// plainISO reads 2013-08-30T08:00:00 and what may follow, by position. It only
// saves time: usual reads the same.
func (r *reading) plainISO() bool {
	t := r.text
	if len(t) < 19 || t[10] != 'T' && t[10] != ' ' {
		return false
	}
	// The date without its century has the same shape as the clock.
	year, month, day, isDate := threePairs(t[2:], '-')
	hour, minute, second, isClock := threePairs(t[11:], ':')
	if !isDate || !isClock || t[0]-'0' > 9 || t[1]-'0' > 9 {
		return false
	}
	year += int(t[0]-'0')*1000 + int(t[1]-'0')*100
	r.year, r.month, r.day, r.hour, r.minute, r.second, r.at = year, month, day, hour, minute, second, 19
	if len(t) > 19 {
		r.fraction()
		r.clockEnd()
	}
	return true
}

// threePairs reads text such as 08:00:00 as one word.
func threePairs(text []byte, separator byte) (first, second, third int, ok bool) {
	word := binary.LittleEndian.Uint64(text) ^ 0x3030003030003030 ^ uint64(separator)*0x0000010000010000
	ok = (word+0x76767F76767F7676|word)&0x8080808080808080 == 0 // digits are now below 10, and separators 0
	word = word*10 + word>>8
	return int(byte(word)), int(byte(word >> 24)), int(byte(word >> 48)), ok
}

// usual reads a Unix time, a time of day, or a date that a time may follow.
func (r *reading) usual(first byte) {
	if r.isUnix() {
		r.unix()
		return
	}
	if width := r.digitsAhead(); width > 0 && r.peek(width) == ':' {
		r.clock()
		return
	}
	r.date(first)
	if r.at < len(r.text) {
		if !r.take('T') && !r.take('t') {
			r.gap()
		}
		r.clock()
	}
}

func (r *reading) date(first byte) {
	if r.name(weekdays[:]) >= 0 {
		r.gap()
	}
	switch width := r.digitsAhead(); width {
	case 0: // Aug 30, 2013
		r.monthName()
		r.gap()
		r.day = r.number(1, 2)
		r.gap()
		r.anyYear()
	case 8: // 20130830
		r.year, r.month, r.day = r.number(4, 4), r.number(2, 2), r.number(2, 2)
	case 4: // 2013-08-30, 2013/8/30, 2013-08
		r.year = r.number(4, 4)
		separator := r.dateSeparator()
		r.month = r.number(1, 2)
		if r.take(separator) {
			r.day = r.number(1, 2)
		}
	default:
		r.day = r.number(1, 2)
		if r.peek(1)|0x20 >= 'a' { // 30 Aug 2013, 30-Aug-13
			r.gap()
			r.monthName()
			r.gap()
			r.anyYear()
			return
		}
		separator := r.dateSeparator()
		r.month = r.number(1, 2)
		r.need(separator)
		r.anyYear()
		if first == 'm' || first == 0 && r.month > 12 {
			r.day, r.month = r.month, r.day
		}
		r.ambiguous = first == 0 && r.day <= 12 && r.day != r.month
	}
}

func (r *reading) dateSeparator() byte {
	separator := r.peek(0)
	r.require(r.take('-') || r.take('/') || r.take('.'))
	return separator
}

// clock reads 8:00, 08:00:00.25, 08.00.00 or 080000, and what may follow.
func (r *reading) clock() {
	if width := r.digitsAhead(); width == 4 || width == 6 {
		r.hour, r.minute = r.number(2, 2), r.number(2, 2)
		if width == 6 {
			r.second = r.number(2, 2)
			r.fraction()
		}
	} else {
		r.hour = r.number(1, 2)
		if separator := r.peek(0); r.take(':') || r.take('.') {
			r.minute = r.number(2, 2)
			if r.take(separator) {
				r.second = r.number(2, 2)
				r.fraction()
			}
		}
	}
	r.clockEnd()
}

// clockEnd reads AM or PM and a zone, if they are there.
func (r *reading) clockEnd() {
	r.spaces()
	r.halfOfDay()
	r.spaces()
	r.zone()
}

func (r *reading) isUnix() bool {
	probe := *r
	probe.unix()
	return !probe.failed && probe.at == len(r.text)
}

// unix reads seconds since 1970. A count too large to be those before the year
// 5138 is of milli-, micro- or nanoseconds.
func (r *reading) unix() {
	negative := r.take('-')
	finer := max(0, (r.digitsAhead()-9)/3*3)
	if finer > 9 {
		r.failed = true
		return
	}
	seconds := int64(r.number(1, r.digitsAhead()-finer))
	if finer > 0 {
		r.nanos = r.number(finer, finer)
		for ; finer < 9; finer++ {
			r.nanos *= 10
		}
	} else {
		r.fraction()
	}
	if negative {
		seconds = -seconds
		if r.nanos > 0 {
			seconds, r.nanos = seconds-1, 1e9-r.nanos
		}
	}
	r.shift += seconds
}

const directives = "YymdejHIMSfpbBaAzZs%"

// follow reads by a strptime pattern.
func (r *reading) follow(pattern string) {
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; c {
		case ' ':
			r.spaces()
		case '%':
			i++
			r.directive(pattern[i])
		default:
			r.need(c)
		}
	}
}

func (r *reading) directive(letter byte) {
	switch letter {
	case 'Y':
		r.year = r.number(4, 4)
	case 'y':
		r.shortYear()
	case 'm':
		r.month = r.number(1, 2)
	case 'd', 'e':
		r.day = r.number(1, 2)
	case 'j':
		day := r.number(1, 3)
		r.require(day >= 1 && day <= 366)
		r.shift += int64(day-1) * 86400
	case 'H', 'I':
		r.hour = r.number(1, 2)
	case 'M':
		r.minute = r.number(1, 2)
	case 'S':
		r.second = r.number(1, 2)
	case 'f':
		r.fractionDigits()
	case 'p':
		r.require(r.halfOfDay())
	case 'b', 'B':
		r.monthName()
	case 'a', 'A':
		r.require(r.name(weekdays[:]) >= 0)
	case 'z', 'Z':
		r.require(r.zone())
	case 's':
		r.unix()
	default:
		r.need('%')
	}
}
