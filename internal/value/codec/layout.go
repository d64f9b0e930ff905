// Package codec turns typed keys and values into bytes. A type is examined
// once, by reflection, to make a list of fields and offsets; each record is
// then encoded by walking that list.
//
// Encoded keys compare, byte by byte, as their fields do one after another:
//
//	bool, 8-bit integer  one byte
//	other integers       a byte for sign and length, then the significant bytes
//	float                eight bytes, with the sign bit or all bits inverted
//	time                 seconds and nanoseconds since 1970, as two integers
//	string, []byte       00 → 01 01, 01 → 01 02, then 00
//	slice                01 before each element, then 00
//
// A descending field has every byte inverted. A string that ends an ascending
// key may be stored bare. Values need no order, so their strings have a length in
// front instead, and a value without pointers is copied as it lies in memory.
package codec

import (
	"fmt"
	"reflect"
	"slices"
	"time"
)

type kind uint8

const (
	kindBool kind = iota
	kindInt
	kindUint
	kindFloat
	kindTime
	kindString
	kindBytes
	kindSlice
	kindMark // no field, but a byte of a key's encoding
)

// field is one leaf of a type: structs and arrays are flattened.
type field struct {
	kind    kind
	offset  uintptr
	size    uintptr
	ordered bool // part of a key
	flip    byte // 0xff if descending
	bare    bool // a string that runs to the end of the encoding
	name    string
	nested  bool // name is that of a field or element, and goes in front of those within it

	slice       reflect.Type
	element     []field
	elementSize uintptr
	elementFlat bool
}

var timeType = reflect.TypeFor[time.Time]()

// flatten appends the leaves of t, which lies where at says.
func flatten(fields []field, t reflect.Type, at field, outer []reflect.Type) ([]field, error) {
	at.size = t.Size()
	switch t.Kind() {
	case reflect.Bool:
		at.kind = kindBool
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		at.kind = kindInt
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		at.kind = kindUint
	case reflect.Float32, reflect.Float64:
		at.kind = kindFloat
	case reflect.String:
		at.kind = kindString
	case reflect.Slice:
		return flattenSlice(fields, t, at, outer)
	case reflect.Array:
		return flattenArray(fields, t, at, outer)
	case reflect.Struct:
		if !t.ConvertibleTo(timeType) {
			return flattenStruct(fields, t, at, outer)
		}
		at.kind = kindTime
	default:
		return nil, fmt.Errorf("%v has no built-in encoding, and needs a Codec", t)
	}
	return append(fields, at), nil
}

func flattenSlice(fields []field, t reflect.Type, at field, outer []reflect.Type) (_ []field, err error) {
	if t.Elem().Kind() == reflect.Uint8 {
		at.kind = kindBytes
		return append(fields, at), nil
	}
	if slices.Contains(outer, t) {
		return nil, fmt.Errorf("%v contains itself", t)
	}
	at.kind, at.slice = kindSlice, t
	at.elementSize, at.elementFlat = t.Elem().Size(), isFlat(t.Elem())
	at.element, err = flatten(nil, t.Elem(), field{ordered: at.ordered, flip: at.flip}, append(outer, t))
	return append(fields, at), err
}

func flattenArray(fields []field, t reflect.Type, at field, outer []reflect.Type) (_ []field, err error) {
	for i := 0; i < t.Len() && err == nil; i++ {
		element := at
		element.offset += uintptr(i) * t.Elem().Size()
		element.name, element.nested = fmt.Sprintf("%s_%d", at.name, i+1), true
		fields, err = flatten(fields, t.Elem(), element, outer)
	}
	return fields, err
}

func flattenStruct(fields []field, t reflect.Type, at field, outer []reflect.Type) (_ []field, err error) {
	for i := 0; i < t.NumField() && err == nil; i++ {
		declared, member := t.Field(i), at
		member.offset += declared.Offset
		if !declared.Anonymous || declared.Type.Kind() != reflect.Struct || declared.Type.ConvertibleTo(timeType) {
			member.name, member.nested = declared.Name, true
			if at.nested {
				member.name = at.name + "_" + declared.Name
			}
		}
		switch order := declared.Tag.Get("sort"); {
		case order != "" && order != "desc":
			return nil, fmt.Errorf(`field %s has the tag sort:%q, but the only order to ask for is "desc"`,
				declared.Name, order)
		case order == "desc" && at.ordered:
			member.flip = ^member.flip
		}
		fields, err = flatten(fields, declared.Type, member, outer)
	}
	return fields, err
}

// isFlat reports whether t holds no pointers.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isFlat(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}
