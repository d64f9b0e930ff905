package celltype

import (
	"testing"
	"time"
)

func TestOrHoldsBoth(t *testing.T) {
	small, large, double, text := Type{Kind: Int, Bits: 8}, Type{Kind: Int, Bits: 64}, Type{Kind: Float, Bits: 64}, Type{Kind: String}
	micros, nanos := Type{Kind: Timestamp, Unit: time.Microsecond}, Type{Kind: Timestamp, Unit: time.Nanosecond}
	for _, c := range [][3]Type{
		{small, large, large}, {small, {Kind: Unsigned, Bits: 32}, large}, {large, {Kind: Float, Bits: 32}, double},
		{large, {Kind: Unsigned, Bits: 64}, {Kind: JSON}}, {{Kind: Bool}, double, {Kind: JSON}}, {{Kind: Nothing}, micros, micros},
		{micros, nanos, nanos}, {micros, {Kind: Timestamp, Unit: time.Microsecond, UTC: true}, text}, {{Kind: Date}, micros, text},
		{{Kind: Decimal, Precision: 5, Scale: 4}, {Kind: Decimal, Precision: 9, Scale: 1}, {Kind: Decimal, Precision: 12, Scale: 4}},
		{{Kind: Untyped}, large, text}, {{Kind: Untyped}, {Kind: Nothing}, {Kind: Untyped}},
	} {
		if c[0].Or(c[1]) != c[2] || c[1].Or(c[0]) != c[2] {
			t.Errorf("%v or %v is %v, and %v the other way, want %v", c[0], c[1], c[0].Or(c[1]), c[1].Or(c[0]), c[2])
		}
	}
}

// Ranks find the types of their own pieces, so where a file is cut must not matter.
func TestTypesOfJSONCombineInAnyGrouping(t *testing.T) {
	var types []Type
	for value, want := range map[string]Kind{"null": Nothing, "NaN": Nothing, `"1"`: String, "007": String, "true": Bool,
		"-1": Int, "1e3": Float, "-Infinity": Float, "9223372036854775808": JSON, "{}": JSON} {
		if types = append(types, OfJSON([]byte(value))); types[len(types)-1].Kind != want {
			t.Errorf("%s is of kind %d, want %d", value, types[len(types)-1].Kind, want)
		}
	}
	for _, a := range types {
		for _, b := range types {
			for _, c := range types {
				if a.Or(b).Or(c) != a.Or(b.Or(c)) {
					t.Errorf("the grouping matters for %v, %v and %v", a, b, c)
				}
			}
		}
	}
}

func TestJSONStaysValidAndOnOneLine(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		cell, want string // nothing, if the cell needs quotes
	}{{Float, "+Inf", "null"}, {Float, "", "null"}, {JSON, "[1,\n2]", "[1,2]"}, {JSON, "[NaN]", ""}, {Int, "1,2", ""}, {Date, "2024", ""}} {
		if got, isValue := (Type{Kind: c.kind}).AppendJSON(nil, []byte(c.cell)); string(got) != c.want || isValue != (c.want != "") {
			t.Errorf("%q gave %q, %v", c.cell, got, isValue)
		}
	}
}

func TestCellsThatDoNotFitAreRefused(t *testing.T) {
	cents := Type{Kind: Decimal, Precision: 4, Scale: 2}
	for cell, kept := range map[string]Type{"128": {Kind: Int, Bits: 8}, "-1": {Kind: Unsigned, Bits: 64}, "yes": {Kind: Bool},
		"1e999": {Kind: Float, Bits: 64}, "100": cents, "0.001": cents, "9999-12-31": {Kind: Timestamp, Unit: time.Nanosecond},
		"x": {Kind: Date}, "00-11": {Kind: UUID}} {
		if _, fits := kept.AppendParquet(nil, []byte(cell)); fits {
			t.Errorf("%q fits %v", cell, kept)
		}
	}
}
