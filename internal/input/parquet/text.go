package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/value/decimal"
)

// valueFormat appends a value that is not null, as a CSV file would hold it.
type valueFormat func(dst []byte, value parquet.Value) []byte

func logicalType(t parquet.Type) format.LogicalTypeValue {
	if t.LogicalType() == nil {
		return nil
	}
	return t.LogicalType().Value
}

func isDecimal(t parquet.Type) bool {
	_, is := logicalType(t).(*format.DecimalType)
	return is
}

func formatFor(t parquet.Type) valueFormat {
	switch logical := logicalType(t).(type) {
	case *format.DecimalType:
		return func(dst []byte, v parquet.Value) []byte { return appendDecimal(dst, v, int(logical.Scale)) }
	case *format.DateType:
		return timeFormat(24*time.Hour, time.DateOnly)
	case *format.TimeType:
		return clockFormat(logical.Unit.Value.Duration())
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return timeFormat(logical.Unit.Value.Duration(), time.RFC3339Nano)
		}
		return timeFormat(logical.Unit.Value.Duration(), localTime)
	case *format.UUIDType:
		return appendUUID
	case *format.Float16Type:
		return appendFloat16
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned
		}
	}
	return appendPlain
}

const localTime = "2006-01-02 15:04:05.999999999"

func appendPlain(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, integer(v), 10)
	case parquet.Float:
		return appendFloat(dst, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(dst, v.Double(), 64)
	case parquet.Int96: // the timestamp of older Spark and Impala: nanoseconds and a Julian day
		const julian1970 = 2440588
		words := v.Int96()
		days, nanos := int64(words[2])-julian1970, int64(words[1])<<32|int64(words[0])
		return time.Unix(days*86400, nanos).UTC().AppendFormat(dst, localTime)
	}
	if !utf8.Valid(v.ByteArray()) {
		return hex.AppendEncode(append(dst, `\x`...), v.ByteArray())
	}
	return append(dst, v.ByteArray()...)
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendUnsigned(dst []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

// appendFloat leaves a NaN empty: data frames use it for a missing value.
func appendFloat(dst []byte, value float64, bits int) []byte {
	if math.IsNaN(value) {
		return dst
	}
	return decimal.AppendShortest(dst, value, bits)
}

func appendFloat16(dst []byte, v parquet.Value) []byte {
	half := uint32(binary.LittleEndian.Uint16(v.ByteArray()))
	single := half&0x8000<<16 | half&0x7FFF<<13
	if half&0x7C00 == 0x7C00 {
		single |= 0x7F800000
	}
	return appendFloat(dst, float64(math.Float32frombits(single))*0x1p112, 32)
}

func timeFormat(unit time.Duration, layout string) valueFormat {
	return func(dst []byte, v parquet.Value) []byte {
		count := integer(v)
		if unit >= time.Second {
			return time.Unix(count*int64(unit/time.Second), 0).UTC().AppendFormat(dst, layout)
		}
		perSecond := int64(time.Second / unit)
		return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC().AppendFormat(dst, layout)
	}
}

func clockFormat(unit time.Duration) valueFormat {
	usual := timeFormat(unit, "15:04:05.999999999")
	return func(dst []byte, v parquet.Value) []byte {
		if integer(v) == int64(24*time.Hour/unit) { // databases allow the end of the day
			return append(dst, "24:00:00"...)
		}
		return usual(dst, v)
	}
}

func appendDecimal(dst []byte, v parquet.Value, scale int) []byte {
	start := len(dst)
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		dst = strconv.AppendInt(dst, integer(v), 10)
	} else {
		dst = appendTwosComplement(dst, v.ByteArray())
	}
	if scale <= 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func appendTwosComplement(dst, bigEndian []byte) []byte {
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

func appendUUID(dst []byte, v parquet.Value) []byte {
	id := v.ByteArray()
	dst = hex.AppendEncode(dst, id[:4])
	for _, part := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), part)
	}
	return dst
}

// appendJSON appends an element of a list.
func appendJSON(dst []byte, v parquet.Value, text valueFormat) []byte {
	if v.IsNull() {
		return append(dst, "null"...)
	}
	start := len(dst)
	dst = text(dst, v)
	if v.Kind() != parquet.ByteArray && json.Valid(dst[start:]) {
		return dst
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(string(dst[start:])) // a string always encodes
	return append(dst[:start], bytes.TrimSpace(quoted.Bytes())...)
}
