package source

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/input/list"
)

// A digest is the XXH3 of stored bytes. Zero stands for bytes that cannot be read.

// parquetEnd is how much of a Parquet piece, and of its file, goes into its digest.
// A job may read only a small part of such a file, and its footer describes the rest.
const parquetEnd = 64 << 10

func isDigestedByEnds(file *File, piece Piece) bool {
	return piece.End-piece.Start > 2*parquetEnd && list.Extension(file.Path) == ".parquet"
}

// digester takes a piece's digest from the bytes that pass, while they are in the cache.
type digester struct {
	file      io.ReaderAt
	mutex     sync.Mutex
	hash      xxh3.Hasher
	next, end int64
}

func (d *digester) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.file.ReadAt(p, offset)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if stop := min(offset+int64(n), d.end); offset <= d.next && d.next < stop {
		_, _ = d.hash.Write(p[d.next-offset : stop-offset])
		d.next = stop
	}
	return n, err
}

// readDigesting is readStored that tells the observer the digest, if a checkpoint wants it.
func (r *Reader) readDigesting(top content) error {
	if r.observer == nil || r.file.Number == 0 || isDigestedByEnds(&r.file, r.piece) {
		return r.readStored(top)
	}
	d := &digester{file: top.file, next: r.piece.Start, end: r.piece.End}
	top.file = d
	err := r.readStored(top)
	if err == nil && d.next == d.end {
		r.observer.Digested(r.piece.Number, d.hash.Sum64())
	}
	return err
}

// Digest reads a piece, and returns its digest.
func (p *Plan) Digest(piece Piece) uint64 {
	file := p.File(piece.File)
	if file.Builtin {
		return xxh3.HashString(p.Options.Builtin[file.Path])
	}
	stored, err := openStored(&file, new(list.Folders))
	if err != nil {
		return 0
	}
	defer stored.close()
	if _, err := p.checkUnchanged(&file, stored); err != nil {
		return 0
	}
	if isDigestedByEnds(&file, piece) {
		return digestOf(stored, parquetEnd, piece.End-parquetEnd, file.Size-parquetEnd)
	}
	return digestOf(stored, piece.End-piece.Start, piece.Start)
}

// digestOf returns the digest of stretches of one length.
func digestOf(file io.ReaderAt, length int64, starts ...int64) uint64 {
	var hash xxh3.Hasher
	buffer := make([]byte, min(length, 256<<10)+1)
	for _, start := range starts {
		if _, err := io.CopyBuffer(&hash, io.NewSectionReader(file, start, length), buffer); err != nil {
			return 0
		}
	}
	return hash.Sum64()
}

// Sample returns a digest of about so many bytes from all over this host's file at
// a listed path, and of its size. The listed file itself may have grown.
func Sample(file File, bytes int64) uint64 {
	const stretches = 8
	stored, err := openStored(&file, new(list.Folders))
	if err != nil {
		return 0
	}
	defer stored.close()
	status, err := stored.status()
	if err != nil {
		return 0
	}
	size := status.Size
	if status.Inode == file.Inode {
		size = min(size, file.Size)
	}
	length, starts := size, []int64{0}
	if size > bytes {
		length = bytes / stretches
		for i := int64(1); i < stretches; i++ {
			starts = append(starts, (size-length)*i/(stretches-1))
		}
	}
	return xxh3.HashSeed(binary.AppendVarint(nil, size), digestOf(stored, length, starts...))
}
