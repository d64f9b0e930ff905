package columnar

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// LocalTime is the layout of a timestamp that has no zone.
const LocalTime = "2006-01-02 15:04:05.999999999"

const hexMark = `\x`

// AppendString writes text that is not UTF-8 in hexadecimal.
func AppendString(dst, text []byte) []byte {
	if !utf8.Valid(text) {
		return hex.AppendEncode(append(dst, hexMark...), text)
	}
	return append(dst, text...)
}

// AppendBinary is AppendString for bytes that are not declared as text. Different values
// stay different, even as keys, which are trimmed.
func AppendBinary(dst, value []byte) []byte {
	if len(record.Trim(value)) < len(value) || bytes.HasPrefix(value, []byte(hexMark)) {
		return hex.AppendEncode(append(dst, hexMark...), value)
	}
	return AppendString(dst, value)
}

// AppendFloat leaves a NaN empty: data frames use it for a missing value.
func AppendFloat(dst []byte, value float64, bits int) []byte {
	if math.IsNaN(value) {
		return dst
	}
	return decimal.AppendShortest(dst, value, bits)
}

// AppendFloat16 writes a float of half precision.
func AppendFloat16(dst []byte, half uint16) []byte {
	single := uint32(half)&0x8000<<16 | uint32(half)&0x7FFF<<13
	if half&0x7C00 == 0x7C00 {
		single |= 0x7F800000
	}
	return AppendFloat(dst, float64(math.Float32frombits(single))*0x1p112, 32)
}

// AppendTime writes the time that is count units after the start of 1970.
func AppendTime(dst []byte, count int64, unit time.Duration, layout string) []byte {
	if unit >= time.Second {
		return time.Unix(count*int64(unit/time.Second), 0).UTC().AppendFormat(dst, layout)
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC().AppendFormat(dst, layout)
}

// AppendClock writes a time of day.
func AppendClock(dst []byte, count int64, unit time.Duration) []byte {
	if count == int64(24*time.Hour/unit) { // databases allow the end of the day
		return append(dst, "24:00:00"...)
	}
	return AppendTime(dst, count, unit, "15:04:05.999999999")
}

// InsertPoint makes decimal places of the last digits of the integer that starts at an offset.
func InsertPoint(dst []byte, start, places int) []byte {
	if places <= 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	for len(dst)-start <= places {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-places, '.')
}

// AppendTwosComplement writes an integer of any width.
func AppendTwosComplement(dst, bigEndian []byte) []byte {
	var small int64
	if len(bigEndian) > 0 && bigEndian[0] >= 0x80 {
		small = -1
	}
	for _, b := range bigEndian {
		if small<<8>>8 != small {
			whole := new(big.Int).SetBytes(bigEndian)
			if small < 0 {
				whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
			}
			return whole.Append(dst, 10)
		}
		small = small<<8 | int64(b)
	}
	return strconv.AppendInt(dst, small, 10)
}

// AppendUUID writes 16 bytes.
func AppendUUID(dst, id []byte) []byte {
	dst = hex.AppendEncode(dst, id[:4])
	for _, part := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), part)
	}
	return dst
}

// QuoteElement makes an element of a JSON array of the value that starts at an offset.
func QuoteElement(dst []byte, start int, isString bool) []byte {
	if !isString && json.Valid(dst[start:]) {
		return dst
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(string(dst[start:])) // a string always encodes
	return append(dst[:start], bytes.TrimSpace(quoted.Bytes())...)
}

// AppendScaled appends integers over 10^places as floats, and reports whether the shortest
// decimal of each float is that very number. Up to 15 digits it always is.
func AppendScaled[T int32 | int64](floats []float64, integers []T, places int) (_ []float64, isExact bool) {
	const digits, exactPowers = 1e15, 22
	divisor := math.Pow10(places)
	for _, n := range integers {
		if int64(n) <= -digits || int64(n) >= digits {
			return floats, false
		}
		floats = append(floats, float64(n)/divisor)
	}
	return floats, places >= 0 && places <= exactPowers
}
