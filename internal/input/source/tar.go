package source

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"sync/atomic"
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

// readTar reads the members in a stream that starts at one of them. It goes on
// past an archive's end, since archives may be joined and a compressed stream's
// checksum comes last.
func (r *Reader) readTar(c content, stream io.Reader) error {
	buffered := bufio.NewReaderSize(stream, 32<<10)
	for {
		if err := r.readTarMembers(c, buffered); err != nil {
			return err
		}
		if err := skipZeros(buffered); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *Reader) readTarMembers(c content, stream io.Reader) error {
	var consumed atomic.Int64
	archive := tar.NewReader(meter{stream, &consumed})
	data := io.Reader(checked{archive, c.name, kindTar})
	for {
		memberEnd := divideUp(consumed.Load(), tarBlock) * tarBlock
		header, err := archive.Next()
		isMidway := c.file != nil && r.piece.End < c.size
		if errors.Is(err, io.EOF) && (isMidway || consumed.Load() > memberEnd) { // else the end mark is missing
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(c.name, kindTar, err)
		}
		if err := r.readTarMember(c, header, data); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, data); err != nil {
			return err
		}
	}
}

func (r *Reader) readTarMember(archive content, header *tar.Header, data io.Reader) error {
	name, isWanted := r.memberName(header.Name)
	if !isWanted {
		return nil
	}
	member := archive.member(name, header.Size)
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
		return r.readStream(member, data)
	case tar.TypeLink, tar.TypeSymlink:
		r.warnOfLink(member)
	}
	return nil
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
