// Package decimal reads numbers as people write them, and sums and orders them
// with no rounding on the way.
package decimal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strconv"
)

// Mark is the character before the fraction. It settles only what a number
// does not settle itself: whether 1,234 or 1.234 is above a thousand.
type Mark byte

// The decimal marks.
const (
	Unknown Mark = 0 // 1.234 has a fraction, and 1,234 is refused
	Point   Mark = '.'
	Comma   Mark = ','
)

// Usual returns the mark that starts a fraction wherever it stands.
func (m Mark) Usual() byte {
	if m == Comma {
		return ','
	}
	return '.'
}

const (
	wordDigits = 19   // so many digits always fit a uint64
	maxPlaces  = 1100 // digits either side of the mark: enough for any float64 in full
)

// Why a text is not read. Each completes a sentence that starts with the text.
var (
	ErrSyntax    = errors.New("is not a number")
	ErrAmbiguous = errors.New("may have a decimal comma or a thousands separator; " +
		"say which with --decimal comma or --decimal point")
	ErrRange = errors.New("has a digit more than 1,100 places from the decimal mark")
)

var powers = [wordDigits + 1]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// Number is an exact decimal. Parse reuses its storage.
type Number struct {
	sign     uint64 // all ones if negative, else zero
	digits   uint64 // the first 19 significant digits
	exponent int    // the power of ten of the last of those
	tail     []byte // any further digits, in ASCII, not ending in zero
	scratch  []byte
}

// Parse reads text such as -12.5, 1e-3, 2,6 or 1,234,567.89.
func (n *Number) Parse(text []byte, mark Mark) error {
	// Up to 19 digits with a sign and a mark take one pass.
	var sign uint64
	if len(text) > 0 && text[0] == '-' {
		sign = 1
	}
	rest := text[sign:]
	digits, whole := readDigits(0, rest)
	places := 0
	if whole+1 < len(rest) && rest[whole] == mark.Usual() {
		digits, places = readDigits(digits, rest[whole+1:])
		rest = rest[1:]
	}
	if count := whole + places; count != len(rest) || count == 0 || count > wordDigits {
		return n.parseAny(text, mark)
	}
	n.sign, n.digits, n.exponent, n.tail = -sign, digits, -places, n.tail[:0]
	return nil
}

// readDigits puts the digits at the start of text after those of before, and
// returns how many they are. The result is right only if it fits.
func readDigits(before uint64, text []byte) (digits uint64, count int) {
	for digits = before; count+8 <= len(text); count += 8 {
		word := binary.LittleEndian.Uint64(text[count:]) ^ '0'*ones
		if nonDigits(word) != 0 {
			break
		}
		digits = digits*1e8 + eightDigits(word)
	}
	// A loop over the last few would often be mispredicted.
	if left := len(text) - count; count > 0 && left < 8 {
		word := (binary.LittleEndian.Uint64(text[len(text)-8:]) ^ '0'*ones) &^ firstBytes[8-left]
		if nonDigits(word) == 0 {
			return digits*powers[left] + eightDigits(word), len(text)
		}
	}
	for ; count < len(text) && text[count]-'0' <= 9; count++ {
		digits = digits*10 + uint64(text[count]-'0')
	}
	return digits, count
}

// parseAny is Parse for every form.
func (n *Number) parseAny(text []byte, mark Mark) error {
	text, negative := cutSign(text)
	n.sign = 0
	if negative {
		n.sign = math.MaxUint64
	}
	text, exponent, err := cutExponent(text)
	if err != nil {
		return err
	}
	whole, fraction, err := cutFraction(text, mark)
	if err != nil {
		return err
	}
	all, ok := appendUngrouped(n.scratch[:0], whole)
	all = append(all, fraction...)
	n.scratch = all
	if !ok || len(all) == 0 || !allDigits(fraction) {
		return ErrSyntax
	}
	all = bytes.TrimLeft(all, "0")
	significant := bytes.TrimRight(all, "0")
	exponent += len(all) - len(significant) - len(fraction)
	if len(significant) == 0 {
		exponent = 0
	}
	if exponent < -maxPlaces || exponent+len(significant) > maxPlaces {
		return ErrRange
	}
	head := min(len(significant), wordDigits)
	n.digits, _ = readDigits(0, significant[:head])
	n.tail = significant[head:]
	n.exponent = exponent + len(n.tail)
	return nil
}

func cutSign(text []byte) (rest []byte, negative bool) {
	switch {
	case len(text) > 0 && (text[0] == '-' || text[0] == '+'):
		return text[1:], text[0] == '-'
	case bytes.HasPrefix(text, []byte("−")):
		return text[len("−"):], true
	}
	return text, false
}

func cutExponent(text []byte) (rest []byte, exponent int, err error) {
	at := bytes.IndexAny(text, "eE")
	if at < 0 {
		return text, 0, nil
	}
	digits, negative := cutSign(text[at+1:])
	if len(digits) == 0 || !allDigits(digits) {
		return nil, 0, ErrSyntax
	}
	for _, c := range digits {
		exponent = min(exponent*10+int(c-'0'), 1<<28)
	}
	if negative {
		exponent = -exponent
	}
	return text[:at], exponent, nil
}

// cutFraction splits text at its decimal mark, if it has one.
func cutFraction(text []byte, mark Mark) (whole, fraction []byte, err error) {
	at := lastMark(text)
	if at < 0 || bytes.IndexByte(text[:at], text[at]) >= 0 {
		return text, nil, nil
	}
	if readsBothWays(text, at) {
		if mark == Unknown && text[at] == ',' {
			return nil, nil, ErrAmbiguous
		}
		if mark != Unknown && text[at] != byte(mark) {
			return text, nil, nil
		}
	}
	return text[:at], text[at+1:], nil
}

func lastMark(text []byte) int {
	return max(bytes.LastIndexByte(text, '.'), bytes.LastIndexByte(text, ','))
}

// readsBothWays reports whether the mark at text[at] could as well separate
// thousands.
func readsBothWays(text []byte, at int) bool {
	return at >= 1 && at <= 3 && len(text) == at+4 && text[0] != '0' &&
		allDigits(text[:at]) && allDigits(text[at+1:])
}

// appendUngrouped appends the digits of a whole number whose thousands (or, as
// in India, lakhs) may be separated.
func appendUngrouped(dst, whole []byte) ([]byte, bool) {
	first := countDigits(whole)
	dst = append(dst, whole[:first]...)
	rest := whole[first:]
	if len(rest) == 0 {
		return dst, true
	}
	if first == 0 || first > 3 || whole[0] == '0' {
		return dst, false
	}
	for _, separator := range [...]string{",", ".", " ", "'", "’", "\u00a0", "\u202f", "\u2009"} {
		if !bytes.HasPrefix(rest, []byte(separator)) {
			continue
		}
		size := 0
		for bytes.HasPrefix(rest, []byte(separator)) {
			rest = rest[len(separator):]
			size = countDigits(rest)
			if size != 3 && (size != 2 || separator != ",") {
				return dst, false
			}
			dst, rest = append(dst, rest[:size]...), rest[size:]
		}
		return dst, size == 3 && len(rest) == 0
	}
	return dst, false
}

// Shown returns the decimal mark that text gives away, or Unknown if it is no
// number or reads the same under both.
func Shown(text []byte) Mark {
	text, _ = cutSign(text)
	at := lastMark(text)
	var n Number
	if at < 0 || text[len(text)-1]-'0' > 9 || readsBothWays(text, at) || n.Parse(text, Mark(text[at])) != nil {
		return Unknown
	}
	if repeated := bytes.IndexByte(text[:at], text[at]) >= 0; repeated == (text[at] == ',') {
		return Point
	}
	return Comma
}

// Float returns the float64 nearest to n, an infinity if n is beyond them all,
// and never a negative zero.
func (n *Number) Float() float64 {
	if places := uint(-n.exponent); places <= wordDigits && len(n.tail) == 0 {
		return nearest(n.digits, places, n.sign)
	}
	var space [32]byte
	text := append(strconv.AppendUint(space[:0], n.digits, 10), n.tail...)
	text = strconv.AppendInt(append(text, 'e'), int64(n.exponent-len(n.tail)), 10)
	size, _ := strconv.ParseFloat(string(text), 64) // out of range gives the infinity
	if n.sign != 0 && size != 0 {
		return -size
	}
	return size
}

// nearest returns the float64 nearest to digits over 10 to the power of places,
// negated if sign is all ones.
func nearest(digits uint64, places uint, sign uint64) float64 {
	if digits < 1<<53 { // both floats are exact, so the division rounds once
		return float64(int64(digits^sign-sign)) / float64(powers[places])
	}
	return math.Float64frombits(math.Float64bits(quotient(0, digits, powers[places])) | sign<<63)
}

// AppendKey appends bytes that sort as the numbers do. Equal numbers give equal
// bytes, and no key is the start of another.
func (n *Number) AppendKey(dst []byte) []byte {
	if n.digits == 0 {
		return append(dst, 0x80)
	}
	length := bits.Len64(n.digits) * 1233 >> 12 // log₁₀ or one more
	if n.digits >= powers[length] {
		length++
	}
	start := len(dst)
	size, d := 0xC000+n.exponent+length, n.digits*powers[wordDigits-length]
	dst = append(dst, byte(size>>8), byte(size), byte(d>>56), byte(d>>48), byte(d>>40),
		byte(d>>32), byte(d>>24), byte(d>>16), byte(d>>8), byte(d))
	dst = append(append(dst, n.tail...), 0)
	if n.sign != 0 {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

func countDigits(text []byte) int {
	for i, c := range text {
		if c-'0' > 9 {
			return i
		}
	}
	return len(text)
}

func allDigits(text []byte) bool { return countDigits(text) == len(text) }
