package source

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"strings"
)

const tarBlock = 512

// tarCutPoints returns offsets of members that are about pieceSize apart.
func tarCutPoints(ctx context.Context, file storedFile, size, pieceSize int64) (cuts []int64, _ error) {
	section := io.NewSectionReader(file, 0, size)
	archive := tar.NewReader(section)
	var pieceStart int64
	for ctx.Err() == nil {
		header, err := archive.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return cuts, nil // the reader of the last piece reports any damage
		}
		if header.Typeflag != tar.TypeReg || header.PAXRecords["GNU.sparse.major"]+header.PAXRecords["GNU.sparse.size"] != "" {
			continue // its stored size is not header.Size
		}
		data, _ := section.Seek(0, io.SeekCurrent)
		if end := data + divideUp(header.Size, tarBlock)*tarBlock; end-pieceStart >= pieceSize && end < size {
			cuts, pieceStart = append(cuts, end), end
		}
	}
	return nil, ctx.Err()
}

// readTar reads the members in a stream that starts at one of them.
func (r *Reader) readTar(c content, stream io.Reader) error {
	buffered := bufio.NewReaderSize(stream, 32<<10)
	archive := tar.NewReader(buffered)
	for {
		header, err := archive.Next()
		if err == io.EOF { //nolint:errorlint // only a bare io.EOF is a clean end
			_, err = io.Copy(io.Discard, buffered) // a compressed stream's checksum comes last
			return err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(c.name, kindTar, err)
		}
		name, isWanted := r.memberName(header.Name)
		if !isWanted {
			continue
		}
		member := c.member(name, header.Size)
		switch header.Typeflag {
		case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
			if err := r.readStream(member, checked{archive, c.name, kindTar}); err != nil {
				return err
			}
		case tar.TypeLink, tar.TypeSymlink:
			r.warnOfLink(member)
		}
	}
}

func (r *Reader) warnOfLink(member content) {
	r.warnOnce("link in archive", member.name, "skipped %s: it is a link; make the archive with the files themselves")
}

// memberName cleans a member's name, and leaves out the members that a folder's
// listing would, and those that macOS adds.
func (r *Reader) memberName(stored string) (name string, isWanted bool) {
	name = path.Clean("/" + stored)[1:]
	for step := range strings.SplitSeq(name, "/") {
		if step == "" || step == "__MACOSX" || step == successMark || r.plan.Options.isHidden(step) {
			return "", false
		}
	}
	return name, true
}
