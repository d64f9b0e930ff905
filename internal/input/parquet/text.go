package parquet

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/columnar"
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

// holdsStrings reports whether a column's values are bytes of any length, and no decimals.
func holdsStrings(t parquet.Type) bool { return t.Kind() == parquet.ByteArray && !isDecimal(t) }

// isBinary reports whether nothing says what a column's bytes mean.
func isBinary(t parquet.Type) bool {
	return (t.Kind() == parquet.ByteArray || t.Kind() == parquet.FixedLenByteArray) && logicalType(t) == nil
}

func formatFor(t parquet.Type) valueFormat {
	switch logical := logicalType(t).(type) {
	case *format.DecimalType:
		return func(dst []byte, v parquet.Value) []byte { return appendDecimal(dst, v, int(logical.Scale)) }
	case *format.DateType:
		return timeFormat(24*time.Hour, time.DateOnly)
	case *format.TimeType:
		unit := logical.Unit.Value.Duration()
		return func(dst []byte, v parquet.Value) []byte { return columnar.AppendClock(dst, integer(v), unit) }
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return timeFormat(logical.Unit.Value.Duration(), time.RFC3339Nano)
		}
		return timeFormat(logical.Unit.Value.Duration(), columnar.LocalTime)
	case *format.UUIDType:
		return func(dst []byte, v parquet.Value) []byte { return columnar.AppendUUID(dst, v.ByteArray()) }
	case *format.Float16Type:
		return func(dst []byte, v parquet.Value) []byte {
			return columnar.AppendFloat16(dst, binary.LittleEndian.Uint16(v.ByteArray()))
		}
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned
		}
	}
	if isBinary(t) {
		return func(dst []byte, v parquet.Value) []byte { return columnar.AppendBinary(dst, v.ByteArray()) }
	}
	return appendPlain
}

func appendBytes(dst []byte, v parquet.Value) []byte { return append(dst, v.ByteArray()...) }

func appendPlain(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, integer(v), 10)
	case parquet.Float:
		return columnar.AppendFloat(dst, float64(v.Float()), 32)
	case parquet.Double:
		return columnar.AppendFloat(dst, v.Double(), 64)
	case parquet.Int96:
		return legacyTime(v.Int96()).UTC().AppendFormat(dst, columnar.LocalTime)
	}
	return columnar.AppendString(dst, v.ByteArray())
}

// legacyTime reads the timestamp of older Spark and Impala: nanoseconds and a Julian day.
func legacyTime(words deprecated.Int96) time.Time {
	const julian1970, secondsInDay = 2440588, 86400
	days, nanos := int64(int32(words[2]))-julian1970, int64(words[1])<<32|int64(words[0])
	if days < -julian1970 { // Spark's microseconds overflow in its last years, and overflow back here
		return time.UnixMicro(days*secondsInDay*1e6 + nanos/1e3).Add(time.Duration(nanos % 1e3))
	}
	return time.Unix(days*secondsInDay, nanos)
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

func timeFormat(unit time.Duration, layout string) valueFormat {
	return func(dst []byte, v parquet.Value) []byte { return columnar.AppendTime(dst, integer(v), unit, layout) }
}

func appendDecimal(dst []byte, v parquet.Value, scale int) []byte {
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		return columnar.InsertPoint(strconv.AppendInt(dst, integer(v), 10), len(dst), scale)
	}
	return columnar.InsertPoint(columnar.AppendTwosComplement(dst, v.ByteArray()), len(dst), scale)
}

// appendJSON appends an element of a list.
func appendJSON(dst []byte, v parquet.Value, text valueFormat) []byte {
	if v.IsNull() {
		return append(dst, "null"...)
	}
	return columnar.QuoteElement(text(dst, v), len(dst), v.Kind() == parquet.ByteArray)
}
