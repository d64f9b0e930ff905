package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// Framing says how a job's keys are laid out.
type Framing struct {
	GroupBy int  // how many fields a group shares; 0 is all
	Marked  bool // a byte after those fields says whether the record leads its group
	Bare    bool // the end may be bare: one key may be the start of another
}

const (
	leaderMark   = 0x00
	followerMark = 0x01
)

// Keys is a codec whose encodings sort as the keys do.
type Keys[T any] struct {
	*Codec[T]
	// Whole is true if a group has only one key.
	Whole bool

	marked bool
	group  []field

	custom, escaped bool
	customGroup     func([]byte) int
}

// ForKeys returns the codec for keys of type T.
func ForKeys[T any](framing Framing) (*Keys[T], error) {
	t := reflect.TypeFor[T]()
	fields, err := flatten(nil, t, field{ordered: true, name: "key"}, nil)
	if err != nil {
		return nil, err
	}
	shared := len(fields)
	if framing.GroupBy != 0 {
		all := members(t)
		if framing.GroupBy < 0 || framing.GroupBy > len(all) {
			return nil, fmt.Errorf("GroupBy is %d, but %v has %d fields", framing.GroupBy, t, len(all))
		}
		var leaves []field
		for _, member := range all[:framing.GroupBy] {
			leaves, _ = flatten(leaves, member, field{}, nil) // accepted above
		}
		shared = len(leaves)
	}
	keys := &Keys[T]{Codec: &Codec[T]{fields: fields}, Whole: shared == len(fields), marked: framing.Marked}
	if framing.Marked {
		keys.fields = slices.Insert(fields, shared, field{kind: kindMark})
	}
	if framing.Bare {
		keys.leaveEndBare()
	}
	keys.group = keys.fields[:shared]
	return keys, nil
}

func members(t reflect.Type) (all []reflect.Type) {
	switch {
	case t.Kind() == reflect.Array:
		return slices.Repeat([]reflect.Type{t.Elem()}, t.Len())
	case t.Kind() != reflect.Struct || t.ConvertibleTo(timeType):
		return []reflect.Type{t}
	}
	for i := range t.NumField() {
		all = append(all, t.Field(i).Type)
	}
	return all
}

// CustomKeys frames the keys that plain encodes. If group is not nil, it
// measures the start of an encoding that a group shares, and the caller vouches
// that no key or group is the start of another. Otherwise keys are escaped.
func CustomKeys[T any](framing Framing, plain *Codec[T], group func([]byte) int) *Keys[T] {
	return &Keys[T]{
		Codec: plain, Whole: group == nil, custom: true, customGroup: group,
		marked: framing.Marked, escaped: group == nil && (framing.Marked || !framing.Bare),
	}
}

// Bare reports whether T is a string or []byte that is its own encoding.
func (k *Keys[T]) Bare() bool { return k.Codec.Bare() && !k.marked && !k.escaped }

// longRest ends a marked custom key with a long rest; four bytes of length come
// before it. A shorter rest is followed by its length in one byte.
const longRest = 0xff

// Append appends the encoding of *key. Only a marked key can lead its group.
func (k *Keys[T]) Append(buffer []byte, key *T, leads bool) []byte {
	start := len(buffer)
	buffer = k.Codec.Append(buffer, key)
	mark := byte(followerMark)
	if leads {
		mark = leaderMark
	}
	switch plain := buffer[start:]; {
	case k.escaped:
		buffer = appendEscaped(buffer, unsafe.String(unsafe.SliceData(plain), len(plain)))
		buffer = slices.Delete(buffer, start, start+len(plain))
		if k.marked {
			buffer = append(buffer, mark)
		}
	case k.custom && k.marked:
		at := start + k.customGroup(plain)
		rest := len(buffer) - at
		buffer = append(buffer, 0)
		copy(buffer[at+1:], buffer[at:])
		buffer[at] = mark
		if rest >= longRest {
			buffer = binary.BigEndian.AppendUint32(buffer, uint32(rest))
		}
		buffer = append(buffer, byte(min(rest, longRest)))
	case leads:
		plain[k.GroupSize(plain)] = mark
	}
	return buffer
}

// cutMarked returns what lies before and after the mark of a custom key.
func cutMarked(key []byte) (group, rest []byte) {
	end := len(key) - 1
	size := int(key[end])
	if size == longRest {
		end -= 4
		size = int(binary.BigEndian.Uint32(key[end:]))
	}
	return key[:end-size-1], key[end-size : end]
}

// Decode sets *key. Byte slices in it may point into encoded or *scratch.
func (k *Keys[T]) Decode(key *T, encoded []byte, scratch *[]byte) {
	if k.escaped {
		encoded = unescape(encoded[:k.GroupSize(encoded)-1], 0)
	} else if k.custom && k.marked {
		group, rest := cutMarked(encoded)
		*scratch = append(append((*scratch)[:0], group...), rest...)
		encoded = *scratch
	}
	k.Codec.Decode(key, encoded)
}

// GroupSize measures the start of an encoded key that its group shares.
func (k *Keys[T]) GroupSize(key []byte) int {
	switch {
	case k.Whole && k.marked:
		return len(key) - 1
	case k.Whole:
		return len(key)
	case !k.custom:
		return len(key) - len(skipFields(key, k.group))
	case !k.marked:
		return k.customGroup(key)
	}
	group, _ := cutMarked(key)
	return len(group)
}
