package codec

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"
)

type sliceHeader struct {
	data             unsafe.Pointer
	length, capacity int
}

const (
	endMark     = 0x00
	elementMark = 0x01
)

func appendFields(buffer []byte, fields []field, base unsafe.Pointer) []byte {
	for i := range fields {
		f := &fields[i]
		p, start := unsafe.Add(base, f.offset), len(buffer)
		switch f.kind {
		case kindMark:
			buffer = append(buffer, followerMark)
		case kindBool:
			buffer = append(buffer, *(*byte)(p))
		case kindInt:
			if f.size == 1 {
				buffer = append(buffer, *(*byte)(p)^0x80)
			} else {
				buffer = AppendInt(buffer, loadInt(p, f.size))
			}
		case kindUint:
			if f.size == 1 {
				buffer = append(buffer, *(*byte)(p))
			} else {
				buffer = appendUint(buffer, loadUint(p, f.size))
			}
		case kindFloat:
			buffer = appendFloat(buffer, loadFloat(p, f.size), f.ordered)
		case kindTime:
			at := (*time.Time)(p)
			buffer = appendUint(AppendInt(buffer, at.Unix()), uint64(at.Nanosecond()))
		case kindString, kindBytes:
			switch text := *(*string)(p); {
			case f.bare:
				buffer = append(buffer, text...)
			case f.ordered:
				buffer = appendEscaped(buffer, text)
			default:
				buffer = append(binary.AppendUvarint(buffer, uint64(len(text))), text...)
			}
		case kindSlice:
			slice := (*sliceHeader)(p)
			for at := range uintptr(slice.length) {
				buffer = append(buffer, elementMark^f.flip)
				buffer = appendFields(buffer, f.element, unsafe.Add(slice.data, at*f.elementSize))
			}
			start = len(buffer)
			buffer = append(buffer, endMark)
		}
		if f.flip != 0 {
			for at := start; at < len(buffer); at++ {
				buffer[at] = ^buffer[at]
			}
		}
	}
	return buffer
}

// decodeFields returns what follows the fields in data.
func decodeFields(data []byte, fields []field, base unsafe.Pointer) []byte {
	for i := range fields {
		f := &fields[i]
		p := unsafe.Add(base, f.offset)
		switch {
		case f.kind == kindMark:
			data = data[1:]
		case f.size == 1 && f.kind == kindInt:
			*(*byte)(p), data = data[0]^f.flip^0x80, data[1:]
		case f.size == 1:
			*(*byte)(p), data = data[0]^f.flip, data[1:]
		case f.kind == kindInt, f.kind == kindUint:
			var bits uint64
			bits, data = cutInteger(data, f.flip)
			storeInteger(p, f.size, bits)
		case f.kind == kindFloat:
			storeFloat(p, f.size, readFloat(data, f.flip))
			data = data[8:]
		case f.kind == kindTime:
			var seconds, nanoseconds uint64
			seconds, data = cutInteger(data, f.flip)
			nanoseconds, data = cutInteger(data, f.flip)
			*(*time.Time)(p) = time.Unix(int64(seconds), int64(nanoseconds)).UTC()
		case f.kind == kindSlice:
			data = f.decodeSlice(data, (*sliceHeader)(p))
		default:
			var text []byte
			text, data = f.cutText(data)
			if f.ordered && !f.bare {
				text = unescape(text, f.flip)
			}
			if f.kind == kindString {
				*(*string)(p) = string(text)
			} else {
				*(*[]byte)(p) = text[:len(text):len(text)]
			}
		}
	}
	return data
}

func (f *field) decodeSlice(data []byte, slice *sliceHeader) []byte {
	length, rest := f.skipSlice(data)
	*slice = sliceHeader{length: length, capacity: length}
	switch {
	case length == 0:
	case f.elementFlat:
		slice.data = unsafe.Pointer(unsafe.SliceData(make([]uint64, (uintptr(length)*f.elementSize+7)/8)))
	case f.elementSize == unsafe.Sizeof("") && f.element[0].kind == kindString:
		slice.data = unsafe.Pointer(unsafe.SliceData(make([]string, length)))
	default: // the collector must know where the pointers are
		slice.data = reflect.MakeSlice(f.slice, length, length).UnsafePointer()
	}
	for at := range uintptr(length) {
		data = decodeFields(data[1:], f.element, unsafe.Add(slice.data, at*f.elementSize))
	}
	return rest
}

// skipFields returns what follows the fields in data.
func skipFields(data []byte, fields []field) []byte {
	for i := range fields {
		switch f := &fields[i]; {
		case f.size == 1:
			data = data[1:]
		case f.kind == kindInt, f.kind == kindUint:
			data = data[integerSize(data[0]^f.flip):]
		case f.kind == kindFloat:
			data = data[8:]
		case f.kind == kindTime:
			data = data[integerSize(data[0]^f.flip):]
			data = data[integerSize(data[0]^f.flip):]
		case f.kind == kindSlice:
			_, data = f.skipSlice(data)
		default:
			_, data = f.cutText(data)
		}
	}
	return data
}

func (f *field) skipSlice(data []byte) (length int, rest []byte) {
	for ; data[0]^f.flip == elementMark; length++ {
		data = skipFields(data[1:], f.element)
	}
	return length, data[1:]
}

func loadInt(p unsafe.Pointer, size uintptr) int64 {
	unused := 64 - 8*size
	return int64(loadUint(p, size)<<unused) >> unused
}

func loadUint(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

func storeInteger(p unsafe.Pointer, size uintptr, bits uint64) {
	switch size {
	case 8:
		*(*uint64)(p) = bits
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint16)(p) = uint16(bits)
	}
}

func loadFloat(p unsafe.Pointer, size uintptr) float64 {
	if size == 4 {
		return float64(*(*float32)(p))
	}
	return *(*float64)(p)
}

func storeFloat(p unsafe.Pointer, size uintptr, value float64) {
	if size == 4 {
		*(*float32)(p) = float32(value)
	} else {
		*(*float64)(p) = value
	}
}
