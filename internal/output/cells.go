package output

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/value/decimal"
)

func appendTSV(to, text []byte) []byte {
	plain, hasLow := appendWatching(to, text, '\r')
	if hasLow && bytes.ContainsAny(text, "\t\n\r") || len(text) > 0 && text[0] == '"' {
		return appendQuoted(to, "", text)
	}
	return plain
}

func appendCSV(to, text []byte, guard bool) []byte {
	prefix := ""
	if guard && isFormula(text) {
		prefix = "'"
	}
	plain, hasLow := appendWatching(append(to, prefix...), text, ',')
	if hasLow && slices.ContainsFunc(text, needsQuotes) {
		return appendQuoted(to, prefix, text)
	}
	return plain
}

// Unguard takes off the ' that CSV puts in front of a formula.
func Unguard(cell []byte) []byte {
	if len(cell) > 0 && cell[0] == '\'' && isFormula(cell[1:]) {
		return cell[1:]
	}
	return cell
}

func needsQuotes(c byte) bool { return c == ',' || c == '"' || c == '\n' || c == '\r' }

// appendWatching also reports whether text has a byte of at most low, which is
// ASCII. Cells are short, so it copies and tests eight bytes at once, the last
// of them overlapping the others.
func appendWatching(to, text []byte, low byte) (_ []byte, hasLow bool) {
	const ones = 0x0101010101010101
	size, floor := len(text), ones*uint64(low+1)
	to = slices.Grow(to, size)[:len(to)+size]
	into := to[len(to)-size:]
	var borrows uint64 // the top bit of a byte is set if one has been below floor
	last := uint64(math.MaxUint64)
	switch {
	case size >= 8:
		for at := 0; at < size-8; at += 8 {
			word := binary.LittleEndian.Uint64(text[at:])
			binary.LittleEndian.PutUint64(into[at:], word)
			borrows |= (word - floor) &^ word
		}
		last = binary.LittleEndian.Uint64(text[size-8:])
		binary.LittleEndian.PutUint64(into[size-8:], last)
	case size >= 4:
		head, tail := binary.LittleEndian.Uint32(text), binary.LittleEndian.Uint32(text[size-4:])
		binary.LittleEndian.PutUint32(into, head)
		binary.LittleEndian.PutUint32(into[size-4:], tail)
		last = uint64(head)<<32 | uint64(tail)
	case size > 0:
		into[0], into[size/2], into[size-1] = text[0], text[size/2], text[size-1]
		last = last<<24 | uint64(text[0])<<16 | uint64(text[size/2])<<8 | uint64(text[size-1])
	}
	return to, (borrows|(last-floor)&^last)&(ones<<7) != 0
}

func appendQuoted(to []byte, prefix string, text []byte) []byte {
	to = append(append(to, '"'), prefix...)
	for {
		quote := bytes.IndexByte(text, '"')
		if quote < 0 {
			return append(append(to, text...), '"')
		}
		to, text = append(append(to, text[:quote+1]...), '"'), text[quote+1:]
	}
}

// isFormula reports whether a spreadsheet might run text. A signed number and a
// sign on its own are harmless, and are common in tables that pass through.
func isFormula(text []byte) bool {
	for len(text) > 1 && text[0] == ' ' {
		text = text[1:]
	}
	if len(text) < 2 {
		return false
	}
	switch text[0] {
	case '=', '@', '\t', '\r':
		return true
	case '+', '-':
		return !isUnsignedNumber(bytes.TrimRight(text[1:], " "))
	}
	return false
}

// isUnsignedNumber accepts digits with points or commas, and an exponent.
func isUnsignedNumber(text []byte) bool {
	exponent := bytes.TrimLeft(text, "0123456789.,")
	if !bytes.ContainsAny(text[:len(text)-len(exponent)], "0123456789") {
		return false
	}
	if len(exponent) == 0 {
		return true
	}
	_, err := strconv.Atoi(string(exponent[1:]))
	return exponent[0]|0x20 == 'e' && err == nil
}

// appendJSON writes U+FFFD for a byte that is not UTF-8, which JSON cannot hold.
func appendJSON(to, text []byte) []byte {
	const hex = "0123456789abcdef"
	to = append(to, '"')
	plain := 0 // where the bytes that need no escape began
	for at := 0; at < len(text); {
		c, size := rune(text[at]), 1
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			at++
			continue
		}
		if c >= utf8.RuneSelf {
			// Some readers end a line at U+0085, U+2028 and U+2029.
			c, size = utf8.DecodeRune(text[at:])
			if size > 1 && c != 0x85 && c != 0x2028 && c != 0x2029 {
				at += size
				continue
			}
		}
		to = append(to, text[plain:at]...)
		switch c {
		case '"', '\\':
			to = append(to, '\\', byte(c))
		case '\n':
			to = append(to, `\n`...)
		case '\r':
			to = append(to, `\r`...)
		case '\t':
			to = append(to, `\t`...)
		default:
			to = append(to, '\\', 'u', hex[c>>12], hex[c>>8&15], hex[c>>4&15], hex[c&15])
		}
		at += size
		plain = at
	}
	return append(append(to, text[plain:]...), '"')
}

// jsonKeys returns what stands before each column's value.
func jsonKeys(columns []Column) []string {
	keys := make([]string, len(columns))
	for i, column := range columns {
		keys[i] = string(appendJSON(nil, []byte(column.Name))) + ":"
	}
	keys[0] = "{" + keys[0]
	return keys
}

// AppendFloat appends the shortest decimal that reads back as value, the way
// encoding/json prints it, or else nan, inf or -inf.
func AppendFloat(to []byte, value float64) []byte {
	size := math.Abs(value)
	millionths := int64(min(size, 1e9)*1e6 + 0.5)
	switch {
	case size >= 1 && size < 1<<53 && value == math.Trunc(value):
		return strconv.AppendInt(to, int64(value), 10)
	case size > 0 && size < 1e9 && float64(millionths)/1e6 == size:
		return appendMillionths(to, value < 0, millionths)
	case math.IsNaN(value):
		return append(to, "nan"...)
	case math.IsInf(value, 1):
		return append(to, "inf"...)
	case math.IsInf(value, -1):
		return append(to, "-inf"...)
	}
	return decimal.AppendShortest(to, value, 64)
}

// appendMillionths is quicker than strconv for the short decimals that tables
// hold. Of at most 15 digits, no other decimal reads back as the same number.
func appendMillionths(to []byte, negative bool, millionths int64) []byte {
	if negative {
		to = append(to, '-')
	}
	to = append(strconv.AppendInt(to, millionths/1e6, 10), '.')
	for rest := uint32(millionths % 1e6); rest != 0; rest = rest % 1e5 * 10 {
		to = append(to, '0'+byte(rest/1e5))
	}
	return to
}
