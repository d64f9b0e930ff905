package listing

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// File is one listed input.
type File struct {
	Path string
	Status
	Argument int    // the index of the argument that named it, or its folder or list
	Named    bool   // named itself or by a list, not found in a folder or by a pattern
	Stream   bool   // standard input or a pipe
	Builtin  bool   // one of Options.Builtin
	Spool    string // where the listing process keeps its copy of a stream
}

// Status is what a listing needs to know of a file besides its name. It is the
// same on every host that mounts the file, and tells the file from others.
type Status struct {
	Size     int64 // as stored; 0 for a stream that is not spooled
	Modified int64 // in nanoseconds since 1970
	Inode    uint64
}

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

// Name returns what messages call the file.
func (f *File) Name() string {
	if f.Path == StandardInput {
		return "standard input"
	}
	return f.Path
}

const filesInBlock = 16

// Files is a list of files in about 25 bytes each, since every rank holds all of
// it. Within a block, a file is stored as its differences from the one before.
type Files struct {
	Count  int
	blocks [][]byte
	last   File // what add counts from
}

// Of returns a list of one file.
func Of(file File) (files Files) {
	files.add(file)
	return files
}

// Concat joins lists. The result shares memory with them.
func Concat(lists ...Files) (all Files) {
	for i := range lists {
		all.addAll(&lists[i])
	}
	return all
}

// At returns the file with an index.
func (f *Files) At(index int) File {
	block := decoder{data: f.blocks[index/filesInBlock], path: make([]byte, 0, 256)}
	for range index%filesInBlock + 1 {
		block.advance()
	}
	return block.current()
}

// From yields the files from an index on.
func (f *Files) From(first int) iter.Seq2[int, File] {
	return func(yield func(int, File) bool) {
		var block decoder
		for index := first - first%filesInBlock; index < f.Count; index++ {
			if index%filesInBlock == 0 {
				block = decoder{data: f.blocks[index/filesInBlock], path: block.path}
			}
			if block.advance(); index >= first && !yield(index, block.current()) {
				return
			}
		}
	}
}

// Share returns one of so many stretches of the list, which are about equally long.
// Changing its files changes the list's.
func (f *Files) Share(number, shares int) Files {
	from, to := len(f.blocks)*number/shares, len(f.blocks)*(number+1)/shares
	return Files{Count: min(to*filesInBlock, f.Count) - min(from*filesInBlock, f.Count), blocks: f.blocks[from:to:to]}
}

// Update lets change rewrite each file, and stops at its first error.
func (f *Files) Update(change func(*File) error) error {
	var changed Files
	for _, file := range f.From(0) {
		if err := change(&file); err != nil {
			return err
		}
		changed.add(file)
	}
	copy(f.blocks, changed.blocks)
	f.last = changed.last
	return nil
}

// MarshalBinary returns the list as it travels between ranks.
func (f Files) MarshalBinary() ([]byte, error) {
	data := binary.AppendVarint(make([]byte, 0, f.Memory()), int64(f.Count))
	for _, block := range f.blocks {
		data = appendText(data, block)
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary of the same program wrote.
func (f *Files) UnmarshalBinary(data []byte) error {
	all := decoder{data: bytes.Clone(data)}
	for *f = (Files{Count: int(all.number())}); len(all.data) > 0; {
		f.blocks = append(f.blocks, slices.Clip(all.text()))
	}
	return nil
}

// Memory returns about how many bytes the list takes.
func (f *Files) Memory() (size int64) {
	const sliceHeader = 24
	for _, block := range f.blocks {
		size += sliceHeader + int64(cap(block))
	}
	return size
}

func (f *Files) addAll(more *Files) {
	if f.Count%filesInBlock == 0 && more.Count > 0 {
		f.Count, f.blocks, f.last = f.Count+more.Count, append(f.blocks, more.blocks...), more.At(more.Count-1)
		return
	}
	for _, file := range more.From(0) {
		f.add(file)
	}
}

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
	block := append(f.blocks[len(f.blocks)-1], bitIf(file.Named, namedBit)|bitIf(file.Stream, streamBit)|bitIf(file.Builtin, builtinBit))
	for _, number := range [...]int64{
		file.Size, file.Modified - f.last.Modified, int64(file.Inode - f.last.Inode), int64(file.Argument - f.last.Argument), int64(shared),
	} {
		block = binary.AppendVarint(block, number)
	}
	if block = appendText(block, file.Path[shared:]); file.Stream {
		block = appendText(block, file.Spool)
	}
	if f.Count++; f.Count%filesInBlock == 0 {
		block = bytes.Clone(block) // without its spare room
	}
	f.blocks[len(f.blocks)-1], f.last = block, file
}

func appendText[T string | []byte](block []byte, text T) []byte {
	return append(binary.AppendVarint(block, int64(len(text))), text...)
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
	shared := d.number()
	if d.path, file.Spool = append(d.path[:shared], d.text()...), ""; file.Stream {
		file.Spool = string(d.text())
	}
}

func (d *decoder) current() File {
	file := d.file
	file.Path = string(d.path)
	return file
}

func (d *decoder) number() int64 {
	number, size := binary.Varint(d.data)
	d.data = d.data[size:]
	return number
}

func (d *decoder) text() (text []byte) {
	size := d.number()
	text, d.data = d.data[:size], d.data[size:]
	return text
}
