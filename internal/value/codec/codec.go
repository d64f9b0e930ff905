package codec

import (
	"reflect"
	"sync"
	"unsafe"
)

// Codec encodes and decodes values of type T. It is safe for concurrent use.
type Codec[T any] struct {
	shape  shape
	fields []field
	append func([]byte, T) []byte
	decode func([]byte) T
}

type shape uint8

const (
	shapeFields shape = iota
	shapeFlat         // the value's memory
	shapeString       // the string itself
	shapeBytes
	shapeCustom
)

// ForValues returns a codec that keeps no order.
func ForValues[T any]() (*Codec[T], error) {
	t := reflect.TypeFor[T]()
	fields, err := flatten(nil, t, field{name: "value"}, nil)
	c := &Codec[T]{fields: fields}
	if isFlat(t) && t.Size() > 0 {
		c.shape = shapeFlat
	} else {
		c.leaveEndBare()
	}
	return c, err
}

// Lazy returns a function that gives ForValues' codec, made at its first call.
// It is for the project's own types, so one without an encoding is a panic.
func Lazy[T any]() func() *Codec[T] {
	return sync.OnceValue(func() *Codec[T] {
		c, err := ForValues[T]()
		if err != nil {
			panic(err)
		}
		return c
	})
}

// Custom returns a codec made of two functions.
func Custom[T any](appendTo func([]byte, T) []byte, decode func([]byte) T) *Codec[T] {
	return &Codec[T]{shape: shapeCustom, append: appendTo, decode: decode}
}

func (c *Codec[T]) leaveEndBare() {
	if len(c.fields) == 0 {
		return
	}
	last := &c.fields[len(c.fields)-1]
	last.bare = last.flip == 0 && (last.kind == kindString || last.kind == kindBytes)
	if last.bare && len(c.fields) == 1 {
		c.shape = shapeBytes
		if last.kind == kindString {
			c.shape = shapeString
		}
	}
}

// Flat reports whether the encoding of a T is its memory.
func (c *Codec[T]) Flat() bool { return c.shape == shapeFlat }

// Bare reports whether T is a string or []byte that is its own encoding.
func (c *Codec[T]) Bare() bool { return c.shape == shapeString || c.shape == shapeBytes }

// Memory returns the bytes of *value, which is its encoding if the codec is flat.
func Memory[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// Text returns, without a copy, the encoding of a value whose codec is bare.
func Text[T any](value *T) []byte {
	text := *(*string)(unsafe.Pointer(value)) // a slice starts as a string does
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// Append appends the encoding of *value.
func (c *Codec[T]) Append(buffer []byte, value *T) []byte {
	switch c.shape {
	case shapeFlat:
		return append(buffer, Memory(value)...)
	case shapeString, shapeBytes:
		return append(buffer, Text(value)...)
	case shapeCustom:
		return c.append(buffer, *value)
	}
	return appendFields(buffer, c.fields, unsafe.Pointer(value))
}

// Decode sets *value from a whole encoding. Byte slices in it may point into
// encoded; strings never do.
func (c *Codec[T]) Decode(value *T, encoded []byte) {
	switch c.shape {
	case shapeFlat:
		copy(Memory(value), encoded)
	case shapeBytes:
		*(*[]byte)(unsafe.Pointer(value)) = encoded[:len(encoded):len(encoded)]
	case shapeCustom:
		*value = c.decode(encoded)
	default:
		decodeFields(encoded, c.fields, unsafe.Pointer(value))
	}
}
