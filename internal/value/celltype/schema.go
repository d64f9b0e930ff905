package celltype

import (
	"math"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const legacyTimestampBits = 96

// OfParquet returns the type of a leaf column. A list is read as a JSON array.
func OfParquet(leaf *parquet.Column) Type {
	if leaf.MaxRepetitionLevel() > 0 {
		return Type{Kind: JSON}
	}
	var annotation format.LogicalTypeValue
	if logical := leaf.Type().LogicalType(); logical != nil {
		annotation = logical.Value
	}
	switch a := annotation.(type) {
	case *format.NullType:
		return Type{Kind: Nothing}
	case *format.IntType:
		if !a.IsSigned {
			return Type{Kind: Unsigned, Bits: int(a.BitWidth)}
		}
		return Type{Kind: Int, Bits: int(a.BitWidth)}
	case *format.Float16Type:
		return Type{Kind: Float, Bits: 32}
	case *format.DecimalType:
		const mostDigits = 1000 // of a damaged file, which must not size the buffers
		if a.Scale < 0 || a.Precision < max(a.Scale, 1) || a.Precision > mostDigits {
			return Type{Kind: String}
		}
		return Type{Kind: Decimal, Precision: int(a.Precision), Scale: int(a.Scale)}
	case *format.DateType:
		return Type{Kind: Date}
	case *format.TimeType:
		return Type{Kind: Time, Unit: a.Unit.Value.Duration(), UTC: a.IsAdjustedToUTC}
	case *format.TimestampType:
		return Type{Kind: Timestamp, Unit: a.Unit.Value.Duration(), UTC: a.IsAdjustedToUTC}
	case *format.UUIDType:
		return Type{Kind: UUID}
	case *format.JsonType:
		return Type{Kind: JSON}
	}
	return ofPhysical(leaf.Type().Kind())
}

func ofPhysical(kind parquet.Kind) Type {
	switch kind {
	case parquet.Boolean:
		return Type{Kind: Bool}
	case parquet.Int32:
		return Type{Kind: Int, Bits: 32}
	case parquet.Int64:
		return Type{Kind: Int, Bits: 64}
	case parquet.Int96:
		return Type{Kind: Timestamp, Bits: legacyTimestampBits, Unit: time.Nanosecond}
	case parquet.Float:
		return Type{Kind: Float, Bits: 32}
	case parquet.Double:
		return Type{Kind: Float, Bits: 64}
	default:
		return Type{Kind: String}
	}
}

// SchemaElement describes a nullable Parquet column of this type.
func (t Type) SchemaElement(name string) format.SchemaElement {
	stored := t.leaf().Type()
	element := format.SchemaElement{Name: name, Type: thrift.New(*stored.PhysicalType())}
	element.RepetitionType = thrift.New(format.Optional)
	if stored.Kind() == parquet.FixedLenByteArray {
		element.TypeLength = thrift.New(int32(stored.Length()))
	}
	if logical := stored.LogicalType(); logical != nil {
		element.LogicalType = *logical
	}
	if converted := stored.ConvertedType(); converted != nil {
		element.ConvertedType = thrift.New(*converted)
	}
	if t.Kind == Decimal {
		element.Precision, element.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
	}
	return element
}

// SignedBytes returns the size of a value that Parquet stores and orders as a
// signed integer, or else 0.
func (t Type) SignedBytes() int {
	switch kind := t.leaf().Type().Kind(); {
	case t.Kind != Unsigned && kind == parquet.Int32:
		return 4
	case t.Kind != Unsigned && kind == parquet.Int64:
		return 8
	}
	return 0
}

func (t Type) leaf() parquet.Node {
	switch t.Kind {
	case Bool:
		return parquet.Leaf(parquet.BooleanType)
	case Int:
		if t.Bits == 64 {
			return parquet.Leaf(parquet.Int64Type)
		}
		return parquet.Int(t.Bits)
	case Unsigned:
		return parquet.Uint(t.Bits)
	case Float:
		if t.Bits == 32 {
			return parquet.Leaf(parquet.FloatType)
		}
		return parquet.Leaf(parquet.DoubleType)
	case Decimal:
		return parquet.Decimal(t.Scale, t.Precision, t.decimalStorage())
	case JSON:
		return parquet.JSON()
	case Date:
		return parquet.Date()
	case Time:
		return parquet.TimeAdjusted(t.timeUnit(), t.UTC)
	case Timestamp:
		if t.Bits == legacyTimestampBits {
			return parquet.Leaf(parquet.Int96Type)
		}
		return parquet.TimestampAdjusted(t.timeUnit(), t.UTC)
	case UUID:
		return parquet.UUID()
	default:
		return parquet.String()
	}
}

func (t Type) timeUnit() parquet.TimeUnit {
	switch t.Unit {
	case time.Millisecond:
		return parquet.Millisecond
	case time.Microsecond:
		return parquet.Microsecond
	default:
		return parquet.Nanosecond
	}
}

func (t Type) decimalStorage() parquet.Type {
	switch size := t.decimalBytes(); size {
	case 4:
		return parquet.Int32Type
	case 8:
		return parquet.Int64Type
	default:
		return parquet.FixedLenByteArrayType(size)
	}
}

func (t Type) decimalBytes() int {
	switch {
	case t.Precision <= 9:
		return 4
	case t.Precision <= 18:
		return 8
	}
	return int(float64(t.Precision)*math.Ln10/math.Ln2+1)/8 + 1
}
