package source

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

const (
	tarBlock   = 512
	tarEndMark = 2 * tarBlock
	tarRecord  = 20 * tarBlock // most programs pad an archive to a multiple of it
	diskPage   = 4 << 10       // what a failing disk loses at a time
)

// tarCutPoints returns offsets of members that are about pieceSize apart. One
// thread walks all the headers, so it reads only their sizes, and leaves
// whatever follows an unusual one to the last piece.
func tarCutPoints(ctx context.Context, file storedFile, size, pieceSize int64) (cuts []int64, _ error) {
	const sizeField, typeField = 124, 156
	buffer := make([]byte, 2*tarBlock)
	for at, pieceStart := int64(0), int64(0); at+2*tarBlock <= size && ctx.Err() == nil; {
		if _, err := file.ReadAt(buffer, at); err != nil {
			return nil, err
		}
		length, err := strconv.ParseUint(strings.Trim(string(buffer[sizeField:sizeField+12]), " \x00"), 8, 40)
		if err != nil || unpack.KindOf(buffer) != unpack.Tar {
			break
		}
		at += tarBlock + divideUp(int64(length), tarBlock)*tarBlock
		switch buffer[typeField] {
		case tar.TypeReg:
			if at-pieceStart >= pieceSize && at < size {
				cuts, pieceStart = append(cuts, at), at
			}
		case tar.TypeXHeader: // it may override the next header's size
			if length > tarBlock || bytes.Contains(buffer[tarBlock:], []byte(" size=")) {
				return cuts, nil
			}
		case tar.TypeGNULongName, tar.TypeGNULongLink, tar.TypeXGlobalHeader:
		default:
			if length > 0 {
				return cuts, nil
			}
		}
	}
	return cuts, ctx.Err()
}

// readTar reads the members in a stream that starts at one of them. It goes on
// past an archive's end, since archives may be joined and a compressed stream's
// checksum comes last. Other zeros between members are members that were lost.
func (r *Reader) readTar(c content, stream io.Reader) error {
	var consumed atomic.Int64
	if c.file != nil {
		consumed.Store(r.piece.Start)
	}
	buffered := bufio.NewReaderSize(meter{stream, &consumed}, 32<<10)
	offset := func() int64 { return consumed.Load() - int64(buffered.Buffered()) }
	for start := int64(0); ; start = offset() {
		if err := r.readTarMembers(c, buffered); err != nil {
			return err
		}
		zerosFrom := offset() - tarEndMark
		err := skipZeros(buffered)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		zeros := offset() - zerosFrom
		if err != nil {
			if zeros >= tarEndMark+tarRecord {
				r.warnOnce("tar ends in zeros", c.name,
					"%s ends in more zeros than tar usually writes; if they are damage, its last members are lost")
			}
			return nil
		}
		isPadded := zeros < tarEndMark+tarRecord && (offset()-start)%tarRecord == 0
		if zeros != tarEndMark && !isPadded {
			return unpack.Damaged(c.name, unpack.Tar,
				fmt.Errorf("%d zeros lie between two members, from byte %d on", zeros, zerosFrom))
		}
		if zeros%diskPage == 0 && offset()%diskPage == 0 {
			r.warnOnce("zeros in tar", c.name,
				"%s has zeros between two members; unless it is several archives joined, members are lost")
		}
	}
}

// skipZeros stops before the next other byte, or returns io.EOF.
func skipZeros(input *bufio.Reader) error {
	for {
		if next, err := input.ReadByte(); err != nil {
			return err
		} else if next != 0 {
			return input.UnreadByte()
		}
	}
}

func (r *Reader) readTarMembers(c content, stream io.Reader) error {
	var consumed atomic.Int64
	archive := tar.NewReader(meter{stream, &consumed})
	data := unpack.Checked(c.name, unpack.Tar, archive)
	for {
		memberEnd := divideUp(consumed.Load(), tarBlock) * tarBlock
		header, err := archive.Next()
		isMidway := c.file != nil && r.piece.End < c.size
		if errors.Is(err, io.EOF) && (isMidway || consumed.Load() > memberEnd) { // else the end mark is missing
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return unpack.Damaged(c.name, unpack.Tar, err)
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
		if step == "" || step == "__MACOSX" || step == list.SuccessMark || list.IsHidden(step, r.plan.Options.Raw) {
			return "", false
		}
	}
	return name, true
}
