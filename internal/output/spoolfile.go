package output

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"

	"github.com/rankfold/rankfold/internal/fault"
)

// spoolFile is a spool in the staging folder. If its piece turns out to be a whole
// file of the result, it is renamed and never copied, and the disk has been at
// work on it since it began. Otherwise it is read back like any other spool.
type spoolFile struct {
	ctx    context.Context
	target target
	path   string
	file   *os.File // open from the first Write until finish
	flusher
}

func (s *staging) newSpoolFile(ctx context.Context) *spoolFile {
	return &spoolFile{ctx: ctx, target: s.target, path: filepath.Join(s.folder, ".piece-"+rand.Text())}
}

func (s *spoolFile) Write(data []byte) (n int, err error) {
	if s.file == nil {
		if s.file, err = os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return 0, firstCause(s.ctx, s.target.writeError("", err))
		}
	}
	n, err = s.file.Write(data)
	s.wrote(s.file, n)
	return n, s.target.writeError("", err)
}

// finish gives the descriptor back, since a rank may hold thousands of pieces.
func (s *spoolFile) finish() (err error) {
	if s.file != nil {
		err, s.file = s.file.Close(), nil
	}
	return s.target.writeError("", err)
}

func (s *spoolFile) WriteTo(to io.Writer) (int64, error) { return copyRange(to, s.path, 0, s.offset) }

func copyRange(to io.Writer, path string, start, size int64) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, fault.File("read back", path, err)
	}
	defer func() { _ = file.Close() }()
	return io.CopyBuffer(to, io.NewSectionReader(file, start, size), make([]byte, min(size+1, longestChunk)))
}

func (s *spoolFile) Close() error {
	_ = s.finish()
	return os.Remove(s.path)
}

// flushStep is how much is written before the disk is set to work on it, so that
// the final sync finds little left.
const flushStep = 4 << 20

// flusher follows writes that come one after another.
type flusher struct{ flushed, offset int64 }

func (f *flusher) wrote(file *os.File, size int) {
	if f.offset += int64(size); f.offset-f.flushed >= flushStep {
		startFlush(file, f.flushed, f.offset-f.flushed)
		f.flushed = f.offset
	}
}
