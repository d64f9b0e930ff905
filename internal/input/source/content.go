package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

const (
	headSize       = 4 << 10 // how much of a file is read to tell what it is
	deepestNesting = 8       // of layers such as a .txt.gz in a .tar.xz
)

// content is a file, a member of an archive, or what one of them holds compressed.
type content struct {
	name     string
	named    bool
	depth    int
	packing  unpack.Kind // of the layer around it, if that is a compression
	file     io.ReaderAt // nil unless it can be read at any offset
	size     int64       // as stored
	mayBlock bool        // reading may wait for another program
	stream   *untilCut   // nil without --skip-bad-files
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
	if damage := damageOf(&r.file, c.file, head); damage != "" && r.plan.Options.SkipBadFiles {
		r.skipBad(Skip{Reason: damage, IsWhole: true})
		return nil
	} else if damage != "" {
		return cannotRead(c.name, damage)
	}
	if unpack.KindOf(head) == unpack.Tar {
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
	if r.plan.Options.SkipBadFiles {
		c.stream = &untilCut{from: stream, reader: r}
		stream = c.stream
	}
	head := r.head(c.depth)
	n, err := chunk.Fill(stream, head)
	if errors.Is(err, io.EOF) {
		stream = nil
	} else if err != nil {
		return err
	}
	return r.readContent(c, replay{head[:n], stream})
}

func (r *Reader) readContent(c content, all replay) error {
	switch kind := unpack.KindOf(all.head); kind {
	case unpack.Text:
		return r.readPart(c, all)
	case unpack.Tar:
		return r.readTar(c, &replay{all.head, all.rest})
	case unpack.Zip:
		return r.readZip(c, &replay{all.head, all.rest})
	default:
		return r.readCompressed(c, kind, &replay{all.head, all.rest})
	}
}

func (r *Reader) readCompressed(c content, format unpack.Kind, stream io.Reader) error {
	if r.decompressors[c.depth] == nil {
		r.decompressors[c.depth] = &unpack.Decompressor{Budget: r.budget}
	}
	decompressor := r.decompressors[c.depth]
	unpacked, err := decompressor.Open(format, stream)
	if err != nil {
		return unpack.Damaged(c.name, format, err)
	}
	unpacked = unpack.Checked(c.name, format, unpacked)
	// Only the outermost layer reads ahead: inner ones share the reader's state.
	if c.depth == 0 {
		ahead := unpack.NewReadAhead(unpacked, decompressor.Finish, r.budget)
		if c.mayBlock {
			r.decompressors[0], r.heads[0] = nil, nil // the goroutine may outlive this call
		}
		defer ahead.Stop(!c.mayBlock)
		unpacked = ahead
	} else {
		defer decompressor.Finish()
	}
	c.file, c.packing = nil, format
	c.depth++
	return r.readStream(c, unpacked)
}

func (r *Reader) readPart(c content, all replay) error {
	part := &r.part
	*part = Part{
		Name: c.name, Extension: list.Extension(c.name), Argument: r.file.Argument, Named: c.named,
		Place: Place{File: r.orderOfFile()},
		Piece: r.piece, First: true, Last: true, Layers: c.depth, Packing: cmp.Or(c.packing, unpack.Text),
		reader: r, head: all.head, file: c.file, size: c.size, replay: all, stream: c.stream,
	}
	if c.file != nil {
		part.First, part.Last = r.piece.Start == 0, r.piece.End == c.size
	} else {
		part.Place.Member = r.member
		r.member++
	}
	if reason := part.findCharset(&r.plan.Options, r.formats); reason != "" {
		return part.Refuse(reason)
	}
	if part.charset.Guessed && r.plan.Options.Encoding == "" {
		r.warnOnce("no byte order mark", c.name,
			"%s has no byte order mark, and was read as "+part.charset.Name+"; --encoding names another encoding")
	}
	r.hasParts = r.hasParts || len(all.head) > 0
	return r.each(part)
}

// findCharset returns why the part cannot be read, or "".
func (p *Part) findCharset(options *Options, formats Formats) Unreadable {
	if options.Raw {
		p.charset = charset.Raw
		if marked, _ := charset.Marked(p.head); marked.IsUTF8() {
			p.charset.Mark = marked.Mark
		}
		return ""
	}
	if formats.IsBinary(p.head) {
		p.Binary, p.charset = true, charset.UTF8
		return ""
	}
	if reason := foreignFormat(p.head); reason != "" {
		return reason
	}
	var isText bool
	p.charset, isText = charset.Detect(p.head, options.Encoding)
	if !isText && options.Encoding != "" {
		return Unreadable("it is binary data, not text in " + options.Encoding)
	}
	if !isText {
		return binaryData
	}
	return ""
}

// hold reads into memory a format that has its index at the end.
func hold(name, format string, stream io.Reader) (*io.SectionReader, error) {
	data, err := io.ReadAll(io.LimitReader(stream, chunk.LongestRecord+1))
	if err != nil {
		return nil, err
	}
	if len(data) > chunk.LongestRecord {
		return nil, fmt.Errorf("cannot read %s: a %s file of over %s must be a file of its own, "+
			"not piped, compressed or in an archive", name, format, memory.Size(chunk.LongestRecord))
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
}
