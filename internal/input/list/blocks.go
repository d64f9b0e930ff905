package list

import (
	"bytes"
	"encoding/binary"
)

// The bits of a stored file's first byte.
const (
	namedBit = 1 << iota
	streamBit
	builtinBit
)

func bitIf(isSet bool, bit byte) byte {
	if isSet {
		return bit
	}
	return 0
}

func (f *Files) add(file File) {
	if f.Count%filesInBlock == 0 {
		f.blocks, f.last = append(f.blocks, make([]byte, 0, 512)), File{}
	}
	shared := 0
	for shared < min(len(file.Path), len(f.last.Path)) && file.Path[shared] == f.last.Path[shared] {
		shared++
	}
	bits := bitIf(file.Named, namedBit) | bitIf(file.Stream, streamBit) | bitIf(file.Builtin, builtinBit)
	block := append(f.blocks[len(f.blocks)-1], bits)
	for _, number := range [...]int64{
		file.Size, file.Modified - f.last.Modified, int64(file.Inode - f.last.Inode),
		int64(file.Argument - f.last.Argument), int64(file.Root - f.last.Root),
		file.Changed - f.last.Changed, file.Number - f.last.Number, int64(shared),
	} {
		block = binary.AppendVarint(block, number)
	}
	block = appendText(block, file.Path[shared:])
	if file.Stream {
		block = appendText(block, file.Spool)
	}
	f.Count++
	if f.Count%filesInBlock == 0 {
		block = bytes.Clone(block) // without its spare room
	}
	f.blocks[len(f.blocks)-1], f.last = block, file
}

func appendText[T string | []byte](block []byte, text T) []byte {
	return append(binary.AppendVarint(block, int64(len(text))), text...)
}

// Cursor finds the files of one list, and is quick if each follows the last.
type Cursor struct {
	block decoder
	next  int
}

// At returns the file with an index.
func (c *Cursor) At(files *Files, index int) File {
	if index != c.next || index%filesInBlock == 0 {
		c.block, c.next = decoder{data: files.blocks[index/filesInBlock], path: c.block.path}, index-index%filesInBlock
	}
	for ; c.next <= index; c.next++ {
		c.block.advance()
	}
	return c.block.current()
}

// decoder reads the files of one block.
type decoder struct {
	data []byte
	file File // without its path, which is made a string only on demand
	path []byte
}

func (d *decoder) advance() {
	bits, file := d.data[0], &d.file
	d.data = d.data[1:]
	file.Named, file.Stream, file.Builtin = bits&namedBit != 0, bits&streamBit != 0, bits&builtinBit != 0
	file.Size = d.number()
	file.Modified += d.number()
	file.Inode += uint64(d.number())
	file.Argument += int(d.number())
	file.Root += int(d.number())
	file.Changed += d.number()
	file.Number += d.number()
	shared := d.number()
	d.path, file.Spool = append(d.path[:shared], d.text()...), ""
	if file.Stream {
		file.Spool = string(d.text())
	}
}

func (d *decoder) current() File {
	file := d.file
	file.Path = string(d.path)
	return file
}

func (d *decoder) number() int64 {
	if first := int64(d.data[0]); first < 0x80 { // most are
		d.data = d.data[1:]
		return first>>1 ^ -(first & 1)
	}
	number, size := binary.Varint(d.data)
	d.data = d.data[size:]
	return number
}

func (d *decoder) text() (text []byte) {
	size := d.number()
	text, d.data = d.data[:size], d.data[size:]
	return text
}
