package output

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

// spoolFile is a spool in the staging folder. If its piece turns out to be a whole
// file of the result, it is renamed and never copied, and the disk has been at
// work on it since it began. Otherwise it is read back like any other spool.
type spoolFile struct {
	ctx    context.Context
	target target
	path   string
	writer disk.Writer // its file is open from the first Write until finish
}

func (s *staging) newSpoolFile(ctx context.Context) *spoolFile {
	return &spoolFile{ctx: ctx, target: s.target, path: filepath.Join(s.folder, ".piece-"+rand.Text()), writer: disk.Writer{Syncer: &s.syncer}}
}

func (s *spoolFile) Write(data []byte) (n int, err error) {
	if s.writer.File == nil {
		if s.writer.File, err = os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return 0, firstCause(s.ctx, s.target.writeError("", err))
		}
	}
	n, err = s.writer.Write(data)
	return n, s.target.writeError("", err)
}

// finish gives the descriptor back, since a rank may hold thousands of pieces.
func (s *spoolFile) finish() error { return s.target.writeError("", s.writer.Close()) }

func (s *spoolFile) WriteTo(to io.Writer) (int64, error) {
	return copyRange(to, s.path, 0, s.writer.Offset)
}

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
