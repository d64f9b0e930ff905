package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/memory"
)

// deepestNesting bounds layers such as a .txt.gz in a .tar.xz.
const deepestNesting = 8

// content is a file, a member of an archive, or what one of them holds compressed.
type content struct {
	name     string
	named    bool
	depth    int
	file     io.ReaderAt // nil unless it can be read at any offset
	size     int64       // as stored
	mayBlock bool        // reading may wait for another program
}

func (c content) member(name string, size int64) content {
	return content{name: c.name + "/" + name, depth: c.depth + 1, size: size, mayBlock: c.mayBlock}
}

// head returns the buffer for the first bytes of the content at a depth.
func (r *Reader) head(depth int) []byte {
	if r.heads[depth] == nil {
		r.heads[depth] = make([]byte, headSize)
	}
	return r.heads[depth]
}

// readStored reads the current piece of a file.
func (r *Reader) readStored(c content) error {
	head := r.head(0)[:min(headSize, c.size)]
	if _, err := c.file.ReadAt(head, 0); err != nil && len(head) > 0 {
		return err
	}
	if kindOf(head) == kindTar {
		return r.readTar(c, r.metered(&window{c.file, r.piece.Start, r.piece.End}))
	}
	var rest io.Reader
	if c.size > headSize {
		rest = r.metered(&window{c.file, headSize, c.size})
	}
	return r.readContent(c, replay{head, rest})
}

// readStream reads content that has no offsets.
func (r *Reader) readStream(c content, stream io.Reader) error {
	if c.depth > deepestNesting {
		return r.refuse(c.name, c.named, "it is packed in too many layers; unpack it first")
	}
	head := r.head(c.depth)
	n, err := fill(stream, head)
	if errors.Is(err, io.EOF) {
		stream = nil
	} else if err != nil {
		return err
	}
	return r.readContent(c, replay{head[:n], stream})
}

func (r *Reader) readContent(c content, all replay) error {
	kind := kindOf(all.head)
	if kind == kindText || kind == kindParquet {
		return r.readPart(c, all, kind == kindParquet)
	}
	stream := &replay{all.head, all.rest}
	switch kind {
	case kindTar:
		return r.readTar(c, stream)
	case kindZip:
		return r.readZip(c, stream)
	default:
		return r.readCompressed(c, kind, stream)
	}
}

func (r *Reader) readPart(c content, all replay, isParquet bool) error {
	part := &r.part
	*part = Part{
		Name: c.name, Extension: extensionOf(c.name), Argument: r.plan.Listed[r.piece.File].Argument,
		Place: Place{File: int64(r.piece.Copy)*int64(len(r.plan.Listed)) + int64(r.piece.File)},
		Piece: r.piece, First: true, Last: true, Parquet: isParquet && !r.plan.Options.Raw,
		reader: r, Named: c.named, head: all.head, charset: rawBytes, file: c.file, size: c.size, replay: all,
	}
	if c.file != nil {
		part.First, part.Last = r.piece.Start == 0, r.piece.End == c.size
	} else {
		part.Place.Member = r.member
		r.member++
	}
	if !part.Parquet {
		var err error
		part.charset, part.mark, err = r.plan.Options.charsetOf(all.head)
		if reason, ok := errors.AsType[Unreadable](err); ok {
			return part.Refuse(reason)
		} else if err != nil {
			return err
		}
	}
	if part.charset.guessed && r.plan.Options.Encoding == "" {
		r.warnOnce("no byte order mark", c.name, "%s has no byte order mark, and was read as "+part.charset.name+"; --encoding names another encoding")
	}
	if !r.yield(part, nil) {
		return errStopped
	}
	return nil
}

// hold reads into memory a format that has its index at the end.
func (r *Reader) hold(name string, format kind, stream io.Reader) (*io.SectionReader, error) {
	data, err := io.ReadAll(io.LimitReader(stream, LongestRecord+1))
	if err != nil {
		return nil, err
	}
	if len(data) > LongestRecord {
		return nil, fmt.Errorf("cannot read %s: a %s file of over %s must be a file of its own, not piped, compressed or in an archive", name, format, memory.Size(LongestRecord))
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
}

// contentError is a fault in a compressed file or an archive, put in words.
type contentError struct{ error }

func (e contentError) Unwrap() error { return e.error }

// damaged names the file in an error of a decompressor or an archive's reader.
func damaged(name string, format kind, err error) error {
	if failure, ok := errors.AsType[storageError](err); ok {
		return failure
	}
	if failure, ok := errors.AsType[contentError](err); ok {
		return failure
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return contentError{fmt.Errorf("cannot read %s: the %s data is truncated; copy or make the file again", name, format)}
	}
	return contentError{fmt.Errorf("cannot read %s: the %s data is damaged (%v); copy or make the file again", name, format, err)} //nolint:errorlint // a wrapped io.EOF would pass for the end
}

// checked passes a reader's errors through damaged.
type checked struct {
	from   io.Reader
	name   string
	format kind
}

func (c checked) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only a bare io.EOF is a clean end
		err = damaged(c.name, c.format, err)
	}
	return n, err
}
