package celltype

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/rankfold/rankfold/internal/value/timestamp"
)

var errMisfit = errors.New("the cell does not fit the type")

// AppendParquet appends a cell in Parquet's plain encoding, but a Bool as a whole
// byte. It reports whether the cell is a value of the type, which must not be
// text or JSON. An empty Float is NaN.
func (t Type) AppendParquet(dst, cell []byte) (_ []byte, ok bool) {
	var err error
	switch t.Kind {
	case Bool:
		if string(cell) == "true" {
			return append(dst, 1), true
		}
		return append(dst, 0), string(cell) == "false"
	case Int:
		var n int64
		n, err = strconv.ParseInt(string(cell), 10, t.Bits)
		dst = appendWord(dst, uint64(n), t.Bits > 32)
	case Unsigned:
		var n uint64
		n, err = strconv.ParseUint(string(cell), 10, t.Bits)
		dst = appendWord(dst, n, t.Bits > 32)
	case Float:
		dst, err = t.appendFloat(dst, cell)
	case Decimal:
		dst, err = t.appendDecimal(dst, cell)
	case Date, Time, Timestamp:
		dst, err = t.appendTime(dst, cell)
	case UUID:
		dst, err = appendUUID(dst, cell)
	default:
		err = errMisfit
	}
	return dst, err == nil
}

func appendWord(dst []byte, word uint64, wide bool) []byte {
	if wide {
		return binary.LittleEndian.AppendUint64(dst, word)
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(word))
}

func (t Type) appendFloat(dst, cell []byte) (_ []byte, err error) {
	value := math.NaN()
	if len(cell) > 0 {
		value, err = strconv.ParseFloat(string(cell), t.Bits)
	}
	if t.Bits == 32 {
		return appendWord(dst, uint64(math.Float32bits(float32(value))), false), err
	}
	return appendWord(dst, math.Float64bits(value), true), err
}

func (t Type) appendDecimal(dst, cell []byte) ([]byte, error) {
	whole, fraction, _ := bytes.Cut(cell, []byte("."))
	if len(fraction) > t.Scale || len(bytes.TrimLeft(whole, "-0")) > t.Precision-t.Scale {
		return dst, errMisfit
	}
	digits := append(append(make([]byte, 0, 48), whole...), fraction...)
	for range t.Scale - len(fraction) {
		digits = append(digits, '0')
	}
	size := t.decimalBytes()
	if size <= 8 || len(digits) <= 18 {
		n, err := strconv.ParseInt(string(digits), 10, 64)
		if size <= 8 {
			return appendWord(dst, uint64(n), size == 8), err
		}
		for range size - 8 {
			dst = append(dst, byte(n>>63))
		}
		return binary.BigEndian.AppendUint64(dst, uint64(n)), err
	}
	n, ok := new(big.Int).SetString(string(digits), 10)
	if !ok {
		return dst, errMisfit
	}
	if n.Sign() < 0 { // two's complement
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	dst = slices.Grow(dst, size)[:len(dst)+size]
	n.FillBytes(dst[len(dst)-size:])
	return dst, nil
}

const secondsInDay = 86400

func (t Type) appendTime(dst, cell []byte) ([]byte, error) {
	when, err := parseAnyYear(cell)
	day, second := when.Seconds/secondsInDay, when.Seconds%secondsInDay
	if second < 0 {
		day, second = day-1, second+secondsInDay
	}
	switch {
	case t.Kind == Date:
		return appendWord(dst, uint64(day), false), err
	case t.Bits == legacyTimestampBits:
		const julian1970 = 2440588
		dst = appendWord(dst, uint64(second*1e9+int64(when.Nanos)), true)
		return appendWord(dst, uint64(day+julian1970), false), err
	}
	perSecond := int64(time.Second / t.Unit)
	count := when.Seconds*perSecond + int64(when.Nanos)/int64(t.Unit)
	if off := count/perSecond - when.Seconds; off < 0 || off > 1 { // the product overflowed
		err = errMisfit
	}
	return appendWord(dst, uint64(count), t.Kind == Timestamp || t.Unit != time.Millisecond), err
}

// parseAnyYear also reads years below 0 and above 9999, by which databases mean
// "always" and "never". The calendar repeats every 400 years.
func parseAnyYear(cell []byte) (timestamp.Time, error) {
	end := 1 + bytes.IndexByte(cell[min(len(cell), 1):], '-')
	if end <= 4 {
		return timestamp.Format{}.Parse(cell)
	}
	year, err := strconv.Atoi(string(cell[:end]))
	if err != nil {
		return timestamp.Time{}, err
	}
	like := 2000 + year%400
	when, err := timestamp.Format{}.Parse(append([]byte(strconv.Itoa(like)), cell[end:]...))
	when.Seconds += int64(year-like) / 400 * 146097 * secondsInDay
	return when, err
}

func appendUUID(dst, cell []byte) (_ []byte, err error) {
	start := len(dst)
	for part := range bytes.SplitSeq(cell, []byte("-")) {
		if dst, err = hex.AppendDecode(dst, part); err != nil {
			return dst, err
		}
	}
	if len(dst)-start != 16 {
		return dst, errMisfit
	}
	return dst, nil
}
