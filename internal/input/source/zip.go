package source

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"sort"
	"sync"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// zipIndex is the directory of a zip archive.
type zipIndex struct {
	members []*zip.File
	// starts gives each member an offset in the archive, which decides its piece.
	// They follow the directory's order, so they need not be the true offsets.
	starts   []int64
	isOffice bool
}

func readZipIndex(name string, file io.ReaderAt, size int64) (*zipIndex, error) {
	archive, err := zip.NewReader(file, size)
	if errors.Is(err, zip.ErrFormat) {
		err = io.ErrUnexpectedEOF // the directory is at the end
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, unpack.Damaged(name, unpack.Zip, err)
	}
	archive.RegisterDecompressor(zip.Deflate, unpack.Inflate)
	const headersSize = 30 + 46
	index := &zipIndex{members: archive.File, starts: make([]int64, len(archive.File))}
	var start int64
	for i, member := range archive.File {
		index.starts[i] = min(start, size-1)
		start += int64(min(member.CompressedSize64, uint64(size))) + headersSize + 2*int64(len(member.Name))
		index.isOffice = index.isOffice || member.Name == "[Content_Types].xml" || i == 0 && member.Name == "mimetype"
	}
	return index, nil
}

// zipCache keeps the directory of the last cut archive for all of a plan's
// readers, since every piece needs it.
type zipCache struct {
	mutex sync.Mutex
	file  File
	index *zipIndex
}

func (z *zipCache) indexOf(file File) (*zipIndex, error) {
	z.mutex.Lock()
	defer z.mutex.Unlock()
	if z.file != file {
		// The collector closes it when the last reader has dropped the index.
		shared, err := os.Open(storedPath(&file))
		if err != nil {
			return nil, fault.File("read", file.Name(), err)
		}
		index, err := readZipIndex(file.Name(), shared, file.Size)
		if err != nil {
			return nil, err
		}
		z.file, z.index = file, index
	}
	return z.index, nil
}

func (r *Reader) readZip(c content, stream io.Reader) error {
	index, piece, err := r.openZip(c, stream)
	if err != nil {
		return err
	}
	if index.isOffice {
		return r.refuse(c.name, c.named, officeDocument)
	}
	first := sort.Search(len(index.starts), func(i int) bool { return index.starts[i] >= piece.Start })
	for i := first; i < len(index.starts) && index.starts[i] < piece.End; i++ {
		if err := r.readZipMember(c, index.members[i]); err != nil {
			return err
		}
		if c.file != nil {
			r.stored.Store(index.starts[i] - piece.Start)
		}
	}
	return nil
}

// openZip returns an archive's directory and the range of it to read.
func (r *Reader) openZip(c content, stream io.Reader) (*zipIndex, Piece, error) {
	if c.file == nil {
		held, err := hold(c.name, string(unpack.Zip), stream)
		if err != nil {
			return nil, Piece{}, err
		}
		index, err := readZipIndex(c.name, held, held.Size())
		return index, Piece{End: held.Size()}, err
	}
	if r.isCut() {
		index, err := r.cache.zips.indexOf(r.file)
		return index, r.piece, err
	}
	index, err := readZipIndex(c.name, io.NewSectionReader(c.file, 0, c.size), c.size)
	return index, r.piece, err
}

func (r *Reader) readZipMember(archive content, stored *zip.File) error {
	const encrypted = 1
	name, isWanted := r.memberName(stored.Name)
	if !isWanted || stored.Mode().IsDir() {
		return nil
	}
	member := archive.member(name, int64(stored.CompressedSize64))
	if stored.Mode()&fs.ModeSymlink != 0 {
		r.warnOfLink(member)
		return nil
	}
	if stored.Flags&encrypted != 0 {
		return r.refuse(member.name, true, "it is encrypted; unpack the archive first")
	}
	data, err := stored.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return r.refuse(member.name, true, "it is packed by a method other than deflate; unpack the archive first")
	} else if err != nil {
		return unpack.Damaged(member.name, unpack.Zip, err)
	}
	defer data.Close()
	return r.readStream(member, unpack.Checked(member.name, unpack.Zip, data))
}
