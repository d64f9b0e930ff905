package arrow

import flatbuffers "github.com/google/flatbuffers/go"

// table is a table of FlatBuffers. Its fields go by their places in Arrow's
// Schema.fbs, Message.fbs and File.fbs. The zero value lacks them all.
type table struct{ flatbuffers.Table }

func rootOf(data []byte) table {
	return table{flatbuffers.Table{Bytes: data[:len(data):len(data)], Pos: flatbuffers.GetUOffsetT(data)}}
}

func (t table) isThere() bool { return t.Bytes != nil }

// offset returns where a field is in the table, or 0.
func (t table) offset(field int) flatbuffers.UOffsetT {
	if !t.isThere() {
		return 0
	}
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*field)))
}

// number reads a field of so many bytes.
func (t table) number(field, size int, absent int64) int64 {
	if at := t.offset(field); at != 0 {
		return signed(t.Bytes[t.Pos+at:][:size])
	}
	return absent
}

func (t table) text(field int) string {
	if at := t.offset(field); at != 0 {
		return string(t.ByteVector(t.Pos + at))
	}
	return ""
}

func (t table) child(field int) table {
	if at := t.offset(field); at != 0 {
		return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + at)}}
	}
	return table{}
}

// structs returns the bytes of a vector whose elements have a size.
func (t table) structs(field, size int) []byte {
	if at := t.offset(field); at != 0 {
		return t.Bytes[t.Vector(at):][:size*t.VectorLen(at)]
	}
	return nil
}

func (t table) children(field int) (all []table) {
	for i := range flatbuffers.UOffsetT(len(t.structs(field, 4)) / 4) {
		all = append(all, table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Vector(t.offset(field)) + 4*i)}})
	}
	return all
}

// signed reads an integer of 1, 2, 4 or 8 bytes.
func signed(data []byte) int64 {
	switch len(data) {
	case 1:
		return int64(int8(data[0]))
	case 2:
		return int64(flatbuffers.GetInt16(data))
	case 4:
		return int64(flatbuffers.GetInt32(data))
	}
	return flatbuffers.GetInt64(data)
}

func unsigned(data []byte) uint64 { return uint64(signed(data)) & (1<<(8*len(data)) - 1) }
