package arrow

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// kind is a member of the union Type of Schema.fbs.
type kind uint8

const (
	nullKind kind = 1 + iota
	intKind
	floatKind
	binaryKind
	stringKind
	boolKind
	decimalKind
	dateKind
	timeKind
	timestampKind
	intervalKind
	listKind
	structKind
	unionKind
	fixedBinaryKind
	fixedListKind
	mapKind
	durationKind
	largeBinaryKind
	largeStringKind
	largeListKind
	runsKind
	binaryViewKind
	stringViewKind
	listViewKind
	largeListViewKind
)

// storage is the layout, the width and the number of buffers of each kind. A width of 0 is in its table.
var storage = map[kind]struct {
	layout         layout
	width, buffers int64
}{
	nullKind: {nothing, 0, 0}, boolKind: {bits, 0, 2}, structKind: {structs, 0, 1},
	intKind: {fixed, 0, 2}, floatKind: {fixed, 0, 2}, decimalKind: {fixed, 0, 2}, fixedBinaryKind: {fixed, 0, 2},
	dateKind: {fixed, 0, 2}, timeKind: {fixed, 0, 2}, timestampKind: {fixed, 8, 2}, durationKind: {fixed, 8, 2},
	binaryKind: {offsets, 4, 3}, largeBinaryKind: {offsets, 8, 3}, binaryViewKind: {views, 16, 2},
	stringKind: {offsets, 4, 3}, largeStringKind: {offsets, 8, 3}, stringViewKind: {views, 16, 2},
	listKind: {lists, 4, 2}, largeListKind: {lists, 8, 2}, mapKind: {lists, 4, 2}, fixedListKind: {fixedLists, 0, 1},
	listViewKind: {listViews, 4, 3}, largeListViewKind: {listViews, 8, 3},
	intervalKind: {opaque, 0, 2}, unionKind: {opaque, 0, 1}, runsKind: {opaque, 0, 0},
}

// about is what a type's table says beside its width.
type about struct {
	isSigned, isUTC  bool
	precision, scale int
	unit             time.Duration
	extension        string
}

var units = [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

func newField(stored table) *field {
	f, t := &field{name: stored.text(0), kind: kind(stored.number(2, 1, 0))}, stored.child(3)
	usual, isKnown := storage[f.kind]
	if !isKnown {
		panic(refusal("the column " + strconv.Quote(f.name) + " has an unknown type; save the table without it"))
	}
	f.layout, f.width, f.buffers = usual.layout, usual.width, usual.buffers
	switch f.kind {
	case intKind:
		f.width, f.about.isSigned = t.number(0, 4, 0)/8, t.number(1, 1, 0) != 0
		expect(slices.Contains([]int64{1, 2, 4, 8}, f.width))
	case floatKind:
		f.width = [...]int64{2, 4, 8}[t.number(0, 2, 0)]
	case decimalKind:
		f.about.precision, f.about.scale = int(t.number(0, 4, 0)), int(t.number(1, 4, 0))
		f.width = t.number(2, 4, 128) / 8
		expect(f.width >= 4 && f.width <= 32 && max(f.about.precision, f.about.scale, -f.about.scale) <= 100)
	case dateKind:
		f.width = [...]int64{4, 8}[t.number(0, 2, 1)]
	case timeKind:
		f.about.unit, f.width = units[t.number(0, 2, 1)], t.number(1, 4, 32)/8
		expect(f.width == 4 || f.width == 8)
	case timestampKind:
		f.about.unit, f.about.isUTC = units[t.number(0, 2, 0)], t.text(1) != ""
	case fixedBinaryKind, fixedListKind:
		f.width = checkedSize(t.number(0, 4, 0))
	case unionKind:
		f.isUnion, f.buffers = true, 1+t.number(0, 2, 0) // a dense one has offsets too
	}
	for _, pair := range stored.children(6) {
		if pair.text(0) == "ARROW:extension:name" {
			f.about.extension = pair.text(1)
		}
	}
	return f
}

// valueType says what the bytes of a leaf's values mean.
type valueType struct {
	cells    celltype.Type
	format   func(dst, value []byte) []byte
	float    func(value []byte) (_ float64, isExact bool) // nil unless they are plain numbers
	isString bool
	unknown  string // what the column holds, if it cannot be read
}

func valueTypeOf(f *field) valueType {
	text := celltype.Type{Kind: celltype.String}
	switch f.kind {
	case nullKind:
		return valueType{cells: celltype.Type{Kind: celltype.Nothing}}
	case boolKind:
		format := func(dst, value []byte) []byte { return strconv.AppendBool(dst, value != nil) }
		return valueType{cells: celltype.Type{Kind: celltype.Bool}, format: format}
	case intKind, durationKind:
		return integerType(8*int(f.width), f.about.isSigned || f.kind == durationKind)
	case floatKind:
		return floatType(f.width)
	case decimalKind:
		return decimalType(f.about)
	case dateKind, timeKind, timestampKind:
		return timeType(f)
	case stringKind, largeStringKind, stringViewKind:
		if f.about.extension == "arrow.json" {
			text.Kind = celltype.JSON
		}
		return valueType{cells: text, format: columnar.AppendString, isString: true}
	case binaryKind, largeBinaryKind, binaryViewKind:
		return valueType{cells: text, format: columnar.AppendBinary, isString: true}
	case fixedBinaryKind:
		if f.about.extension == "arrow.uuid" && f.width == 16 {
			return valueType{cells: celltype.Type{Kind: celltype.UUID}, format: columnar.AppendUUID}
		}
		return valueType{cells: text, format: columnar.AppendBinary}
	}
	names := map[kind]string{intervalKind: "intervals", unionKind: "a union", runsKind: "run-end encoded values"}
	return valueType{cells: text, unknown: names[f.kind]}
}

func integerType(bits int, isSigned bool) valueType {
	const exactBelow = 1e15
	if isSigned {
		return valueType{
			cells:  celltype.Type{Kind: celltype.Int, Bits: bits},
			format: func(dst, value []byte) []byte { return strconv.AppendInt(dst, signed(value), 10) },
			float: func(value []byte) (float64, bool) {
				n := float64(signed(value))
				return n, math.Abs(n) < exactBelow
			},
		}
	}
	return valueType{
		cells:  celltype.Type{Kind: celltype.Unsigned, Bits: bits},
		format: func(dst, value []byte) []byte { return strconv.AppendUint(dst, unsigned(value), 10) },
		float:  func(value []byte) (float64, bool) { return float64(unsigned(value)), unsigned(value) < exactBelow },
	}
}

func floatType(width int64) valueType {
	t := valueType{cells: celltype.Type{Kind: celltype.Float, Bits: max(8*int(width), 32)}}
	switch width {
	case 2:
		t.format = func(dst, value []byte) []byte { return columnar.AppendFloat16(dst, uint16(signed(value))) }
	case 4:
		t.format = func(dst, value []byte) []byte {
			return columnar.AppendFloat(dst, float64(math.Float32frombits(uint32(signed(value)))), 32)
		}
	default:
		t.float = func(value []byte) (float64, bool) { return math.Float64frombits(uint64(signed(value))), true }
		t.format = func(dst, value []byte) []byte {
			return columnar.AppendFloat(dst, math.Float64frombits(uint64(signed(value))), 64)
		}
	}
	return t
}

func decimalType(a about) valueType {
	cells := celltype.Type{Kind: celltype.Decimal, Precision: max(a.precision, a.scale, 1), Scale: max(a.scale, 0)}
	cells.Precision += max(-a.scale, 0)
	var reversed []byte
	return valueType{cells: cells, format: func(dst, value []byte) []byte {
		reversed = append(reversed[:0], value...)
		slices.Reverse(reversed)
		start := len(dst)
		dst = columnar.AppendTwosComplement(dst, reversed)
		for zeros := -a.scale; zeros > 0 && dst[start] != '0'; zeros-- {
			dst = append(dst, '0')
		}
		return columnar.InsertPoint(dst, start, a.scale)
	}}
}

func timeType(f *field) valueType {
	unit, layout := f.about.unit, columnar.LocalTime
	// Parquet, which the result may be, has no unit of seconds.
	cells := celltype.Type{Kind: celltype.Timestamp, Unit: min(unit, time.Millisecond), UTC: f.about.isUTC}
	switch {
	case f.kind == timeKind:
		cells.Kind = celltype.Time
		format := func(dst, value []byte) []byte { return columnar.AppendClock(dst, signed(value), unit) }
		return valueType{cells: cells, format: format}
	case f.kind == dateKind && f.width == 4:
		cells, unit, layout = celltype.Type{Kind: celltype.Date}, 24*time.Hour, time.DateOnly
	case f.kind == dateKind:
		cells, unit, layout = celltype.Type{Kind: celltype.Date}, time.Millisecond, time.DateOnly
	case f.about.isUTC:
		layout = time.RFC3339Nano
	}
	format := func(dst, value []byte) []byte { return columnar.AppendTime(dst, signed(value), unit, layout) }
	return valueType{cells: cells, format: format}
}
