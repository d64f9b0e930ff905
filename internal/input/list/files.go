package list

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
	Root     int    // how much of Path leads to the named folder or to a pattern's first wildcard
	Named    bool   // named itself or by a list, not found in a folder or by a pattern
	Stream   bool   // standard input or a pipe
	Builtin  bool   // one of Options.Builtin
	Spool    string // where the listing process keeps its copy of a stream
	Number   int64  // under a checkpoint, what orders the file in every run; else 0
}

// Status is what a listing needs to know of a file besides its name. It is the
// same on every host that mounts the file, and tells the file from others.
type Status struct {
	Size     int64 // as stored; 0 for a stream that is not spooled
	Modified int64 // in nanoseconds since 1970
	Inode    uint64
	Changed  int64 // when the inode last did, which no program can set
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

// Below returns the part of a path in the file, or of its own, that lies below what the user named.
func (f *File) Below(path string) string {
	if f.Named {
		return path[len(f.Name()):]
	}
	return path[f.Root:]
}

const filesInBlock = 16

// Files is a list of files in about 30 bytes each, since every rank holds all of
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
func (f *Files) At(index int) File { return new(Cursor).At(f, index) }

// From yields the files from an index on.
func (f *Files) From(first int) iter.Seq2[int, File] {
	return func(yield func(int, File) bool) {
		var cursor Cursor
		for index := first; index < f.Count && yield(index, cursor.At(f, index)); {
			index++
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
