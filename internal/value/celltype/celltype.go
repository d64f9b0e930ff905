// Package celltype carries the type of a Parquet or JSON Lines column through a
// job that handles every cell as text. It finds the type in the input, and turns
// the text back into a value of that type in the output.
package celltype

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// Kind is a family of types.
type Kind uint8

// The kinds. Those from Bool to JSON need no quotes in JSON.
const (
	Untyped Kind = iota // text of CSV, which has no nulls
	Nothing             // only nulls
	String
	Bool
	Int
	Unsigned
	Float
	Decimal
	JSON // arrays, objects, or values of several of the kinds from Bool on
	Date
	Time
	Timestamp
	UUID
)

// Type describes the cells of a column. It is comparable.
type Type struct {
	Kind             Kind
	Bits             int           // of an Int, Unsigned or Float; 96 for the Timestamp of older Spark
	Precision, Scale int           // of a Decimal
	Unit             time.Duration // of a Time or Timestamp
	UTC              bool          // it is an instant, not what a local clock shows
}

// IsText reports whether cells of this type are stored as they are.
func (t Type) IsText() bool { return t.Kind <= String }

func (t Type) isLiteral() bool { return t.Kind >= Bool && t.Kind <= JSON }

// Or returns a type that holds the cells of both.
func (t Type) Or(u Type) Type {
	switch {
	case t == u || u.Kind == Nothing:
		return t
	case t.Kind == Nothing:
		return u
	case t.Kind > u.Kind:
		return u.Or(t)
	case t.Kind == u.Kind && t.UTC == u.UTC:
		return t.widened(u)
	case t.Kind == Int && u.Kind == Unsigned && u.Bits < 64:
		return Type{Kind: Int, Bits: 64}
	case (t.Kind == Int || t.Kind == Unsigned) && u.Kind == Float:
		return Type{Kind: Float, Bits: 64}
	case t.isLiteral() && u.isLiteral():
		return Type{Kind: JSON}
	}
	return Type{Kind: String}
}

func (t Type) widened(u Type) Type {
	whole, scale := max(t.Precision-t.Scale, u.Precision-u.Scale), max(t.Scale, u.Scale)
	return Type{
		Kind: t.Kind, Bits: max(t.Bits, u.Bits), Precision: whole + scale, Scale: scale,
		Unit: min(t.Unit, u.Unit), UTC: t.UTC,
	}
}

// OfJSON returns the type of a value as JSON Lines has it, which may also be NaN
// or an infinity. NaN is how data frames write a missing value.
func OfJSON(value []byte) Type {
	switch {
	case len(value) == 0 || value[0] == 'n' || value[0] == 'N':
		return Type{Kind: Nothing}
	case value[0] == '"':
		return Type{Kind: String}
	case value[0] == 't' || value[0] == 'f':
		return Type{Kind: Bool}
	case value[0] == '[' || value[0] == '{':
		return Type{Kind: JSON}
	case isInfinite(value):
		return Type{Kind: Float, Bits: 64}
	case !json.Valid(value): // such as 007
		return Type{Kind: String}
	case bytes.ContainsAny(value, ".eE"):
		return Type{Kind: Float, Bits: 64}
	}
	if _, err := strconv.ParseInt(string(value), 10, 64); err != nil {
		return Type{Kind: JSON} // a float would lose digits
	}
	return Type{Kind: Int, Bits: 64}
}

func isInfinite(number []byte) bool { return bytes.IndexByte(number, 'I') >= 0 }

// AppendJSON appends a cell as a JSON value, and reports whether it has: a cell
// that needs quotes is left to the caller. JSON has null for NaN and the infinities.
func (t Type) AppendJSON(dst, cell []byte) ([]byte, bool) {
	switch {
	case !t.isLiteral():
		return dst, false
	case len(cell) == 0 || t.Kind == Float && isInfinite(cell):
		return append(dst, "null"...), true
	case !json.Valid(cell):
		return dst, false
	case bytes.ContainsAny(cell, "\r\n"):
		line := bytes.NewBuffer(dst)
		_ = json.Compact(line, cell) // it is valid
		return line.Bytes(), true
	}
	return append(dst, cell...), true
}
