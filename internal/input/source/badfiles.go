package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

const (
	lfsPointer = "version https://git-lfs.github.com/spec/"
	// The sizes that a Git LFS pointer can have.
	shortestPointer, longestPointer = 126, 140
	// mostChecked bounds how many small files are opened before the work starts.
	mostChecked = 10_000
	mostNamed   = 100
)

// promise is what a file's name says of its content.
type promise uint8

const (
	noPromise promise = iota
	jsonLines
	signature // it starts with one, so it is never empty
)

func promiseOf(name string) promise {
	switch strings.ToLower(path.Ext(name)) {
	case ".jsonl", ".ndjson":
		return jsonLines
	case ".gz", ".gzip", ".bgz", ".tgz", ".zst", ".zstd", ".bz2", ".xz", ".zip",
		".parquet", ".arrow", ".arrows", ".feather":
		return signature
	}
	return noPromise
}

// damageOf says what a failed download or a crash has left in place of a file, or
// returns "". Content of any other kind is read for what it is.
func damageOf(file *File, stored io.ReaderAt, head []byte) string {
	const zeros = 16
	promised := promiseOf(file.Path)
	switch {
	case promised == noPromise || file.Size == 0 && promised == jsonLines:
		return ""
	case file.Size == 0:
		return "it is empty"
	case len(bytes.Trim(head[:min(len(head), zeros)], "\x00")) == 0:
		return "it starts with zeros"
	case bytes.HasPrefix(head, []byte(lfsPointer)):
		return "it is a Git LFS pointer, not the file itself (run git lfs pull)"
	case bytes.HasPrefix(head, []byte("PAR1\x15")):
		var end [4]byte
		if _, err := stored.ReadAt(end[:], file.Size-int64(len(end))); err == nil && string(end[:3]) != "PAR" {
			return "it is a Parquet file that is cut short"
		}
	}
	return ""
}

func cannotRead(name, reason string) error {
	return fmt.Errorf("cannot read %s: %s; repair or remove the file, or go on without it with --skip-bad-files",
		name, reason)
}

// findBadFiles names at once all the files whose start shows them to be damaged.
// Of very many small files it opens only those of a telling size; a Reader finds
// the others.
func (p *Plan) findBadFiles(ctx context.Context) error {
	var suspects []int
	for i, file := range p.Files() {
		isTelling := file.Size == 0 || file.Size > smallestPiece ||
			file.Size >= shortestPointer && file.Size <= longestPointer && len(suspects) < mostChecked
		if (isTelling || p.FileCount() <= mostChecked) && !file.Stream && promiseOf(file.Path) != noPromise {
			suspects = append(suspects, i)
		}
	}
	reasons := make([]string, len(suspects))
	err := list.InParallel(ctx, len(suspects), func(i int) error {
		reasons[i] = examine(p.File(suspects[i]))
		return nil
	})
	first := slices.IndexFunc(reasons, func(reason string) bool { return reason != "" })
	if err != nil || first < 0 {
		return err
	}
	var named []string
	for i, reason := range reasons {
		if reason != "" {
			named = append(named, p.File(suspects[i]).Path+": "+reason)
		}
	}
	count := len(named)
	if count == 1 {
		return cannotRead(p.File(suspects[first]).Path, reasons[first])
	}
	if count > mostNamed {
		named = append(named[:mostNamed], fmt.Sprintf("and %d more", count-mostNamed))
	}
	return fmt.Errorf("cannot read %d files: %s; repair or remove them, or go on without them with --skip-bad-files",
		count, strings.Join(named, "; "))
}

func examine(file File) (damage string) {
	stored, err := openStored(&file, new(list.Folders))
	if isOwnFault(err) {
		return ""
	} else if err != nil {
		return whyUnopened(err)
	}
	defer stored.close()
	head := make([]byte, min(int64(len(lfsPointer)), file.Size))
	if _, err := stored.ReadAt(head, 0); err != nil {
		return "" // a Reader reports it
	}
	return damageOf(&file, stored, head)
}

// Skip is a file that is left out, or whose end is.
type Skip struct {
	Path, Reason string
	IsWhole      bool // nothing was read of the piece
	MayMend      bool // another attempt at the same file may read it
}

func (r *Reader) noteSkip(skip Skip) {
	if r.observer != nil {
		r.observer.Skip(skip)
	}
}

// skipBad leaves out the current file, or the rest of it.
func (r *Reader) skipBad(skip Skip) {
	skip.Path = r.file.Name()
	r.warn("bad file", skip.Path, func() string { return fmt.Sprintf("skipped %s: %s", skip.Path, skip.Reason) })
	r.noteSkip(skip)
}

// forgiveCut returns the outcome of a piece under --skip-bad-files.
func (r *Reader) forgiveCut(err error) error {
	if errors.Is(err, unpack.ErrTruncated) || r.hasParts && r.part.Binary && r.part.brokeOff() {
		r.isCutShort, err = true, nil
	}
	if err == nil && r.isCutShort {
		reason := "it is cut short"
		if r.hasParts {
			reason += ", so only the whole records before the cut were read"
		}
		r.skipBad(Skip{Reason: reason, IsWhole: !r.hasParts})
	}
	return err
}

// untilCut ends a truncated stream as if it were whole, and notes that it is not.
type untilCut struct {
	from     io.Reader
	reader   *Reader
	brokeOff bool
}

func (u *untilCut) Read(p []byte) (int, error) {
	n, err := u.from.Read(p)
	if errors.Is(err, unpack.ErrTruncated) {
		u.brokeOff, u.reader.isCutShort, err = true, true, io.EOF
	}
	return n, err
}

func (p *Part) brokeOff() bool { return p.stream != nil && p.stream.brokeOff }

// MayBeCutShort reports whether --skip-bad-files forgives a bad record that is the
// part's last: its stream broke off, or its text ends within a line.
func (p *Part) MayBeCutShort() bool {
	return p.reader.plan.Options.SkipBadFiles && (p.brokeOff() || p.endsMidLine)
}

// NoteCutShort says that the part's last record was left out for that reason.
func (p *Part) NoteCutShort() { p.reader.isCutShort = true }

// EndsInside returns the error for a file that ends inside something, at
// a place. Under --skip-bad-files it notes the cut, and returns io.EOF.
func (p *Part) EndsInside(place, what string) error {
	if p.reader.plan.Options.SkipBadFiles {
		p.NoteCutShort()
		return io.EOF
	}
	return fmt.Errorf("%s: the file ends inside %s; copy or make it again, or keep what precedes that "+
		"with --skip-bad-files", place, what)
}
