package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// Place orders parts as the input does. The pieces of one file share it.
type Place struct {
	File   int64 // rises through the files and their copies
	Member int64 // rises from one member of an archive to the next
}

// Part is a piece of a file, a whole file or a member of an archive.
type Part struct {
	Name      string // the path; for a member, ARCHIVE/MEMBER
	Extension string // such as ".csv": in lower case, without that of compression
	Argument  int
	Named     bool // not found in a folder or an archive, or by a pattern
	Place     Place
	Piece     Piece
	// First and Last say whether the part holds the start and the end of its
	// file. Compressed files, streams and members are always whole.
	First, Last bool
	Binary      bool // Formats.IsBinary: it is read through Stored, not as text
	// Layers counts the compressions and archives around the part. Packing is the innermost
	// if that is a compression, and otherwise unpack.Text.
	Layers  int
	Packing unpack.Kind

	reader      *Reader
	head        []byte
	decodedHead []byte
	charset     charset.Charset
	file        io.ReaderAt // nil unless the bytes can be read at any offset
	size        int64
	replay      replay // all the bytes, from the start of the file
	stream      *untilCut
	progress
}

// progress is how far the text of a Part has been read.
type progress struct {
	unit        string // of the boundary; empty until Begin
	window      window
	origin      int64 // the stored offset at which decoding starts
	filtered    *charset.Decoder
	warned      bool
	endsMidLine bool // the latest chunk does
	failure     error
	chunk       []byte
	unread      []byte // what Read has left of the chunk
	lines       lineCounter
}

// Below returns the end of the part's name that lies below what the user named.
func (p *Part) Below() string { return p.reader.file.Below(p.Name) }

// IsMember reports whether the part lies in an archive.
func (p *Part) IsMember() bool { return len(p.Name) > len(p.reader.file.Name()) }

// Signature returns the first few KiB of the part's file as they are.
func (p *Part) Signature() []byte { return p.head }

// Stored returns all of the part's file, for a format that has its index at the end.
func (p *Part) Stored(format string) (*io.SectionReader, error) {
	if p.file == nil {
		return hold(p.Name, format, &p.replay)
	}
	if p.IsCut() {
		p.reader.fetched = &fetchMeter{file: p.file}
		return io.NewSectionReader(p.reader.fetched, 0, p.size), nil
	}
	return io.NewSectionReader(p.file, 0, p.size), nil
}

// Head returns the first few KiB of the part's file as text, in every piece.
func (p *Part) Head() []byte {
	if p.decodedHead == nil {
		p.decodedHead = p.charset.Decode(p.head[p.charset.Mark:])
	}
	return p.decodedHead
}

// Charset returns how the part's bytes stand for text.
func (p *Part) Charset() charset.Charset { return p.charset }

// IsHeadWhole reports whether Head is all of the file.
func (p *Part) IsHeadWhole() bool { return len(p.head) < headSize }

// Reading says how a part's text is delivered.
type Reading struct {
	Boundary chunk.Boundary // where chunks end
	// Filter, if set, changes the text of a whole part before it is cut into chunks.
	// It makes lines unknown.
	Filter func(text io.Reader) io.Reader
	// Lend, if set, may give memory to read chunks into. The part needs that memory
	// until it has delivered its next chunk.
	Lend func(size int) []byte
}

// IsCut reports whether the part's file has other pieces.
func (p *Part) IsCut() bool { return p.file != nil && p.reader.isCut() }

// Widen makes the first piece of a file, which is still unread, all of that file.
func (p *Part) Widen() { p.Last = true }

// Begin starts the reading. Without it, chunks end at line ends.
func (p *Part) Begin(reading Reading) {
	p.unit = cmp.Or(reading.Boundary.Unit, "record")
	p.lines = lineCounter{enabled: reading.Boundary.Shorten == nil && reading.Filter == nil}
	if p.First && p.Last {
		p.replay.head = p.head[p.charset.Mark:]
		p.reader.decoder.Reset(&p.replay, &p.charset)
	} else {
		p.failure = p.seek()
	}
	p.reader.chunker.Reset(p.read, reading.Boundary, p.First)
	p.reader.chunker.ReadInto(reading.Lend)
	if reading.Filter != nil {
		p.filtered = &p.reader.filtered
		p.filtered.Reset(reading.Filter(p.reader.decoder.Buffered()), &charset.UTF8)
	}
}

func (p *Part) seek() error {
	p.origin = int64(p.charset.Mark)
	if !p.First {
		start, err := p.charset.Align(p.file, max(p.Piece.Start, p.origin), p.size)
		if err != nil {
			return err
		}
		p.origin = start
	}
	stop, err := p.charset.Align(p.file, max(p.Piece.End, int64(p.charset.Mark)), p.size)
	p.window = window{file: p.file, at: p.origin, stop: stop}
	p.reader.decoder.Reset(p.reader.metered(&p.window), &p.charset)
	return err
}

// Next returns the next chunk of the part, or io.EOF after the last. A chunk is
// never empty, ends at a boundary or at the end of the file, and has Slack bytes
// of capacity after it. The caller may overwrite it, and has it until the next call.
func (p *Part) Next() ([]byte, error) { return p.deliver(p.reader.chunker.Next) }

// Chunks yields what Next returns, up to the end or an error.
func (p *Part) Chunks() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for {
			text, err := p.Next()
			if errors.Is(err, io.EOF) || !yield(text, err) || err != nil {
				return
			}
		}
	}
}

// Extend returns the next chunk after the part, once Next has returned io.EOF,
// and io.EOF at the end of the file. Its first chunks are small.
func (p *Part) Extend() ([]byte, error) { return p.deliver(p.reader.chunker.Extend) }

// Shortened returns how many bytes the boundary's Shorten has taken out of the chunks.
func (p *Part) Shortened() int64 { return p.reader.chunker.Shortened() }

func (p *Part) deliver(next func() ([]byte, error)) ([]byte, error) {
	if p.unit == "" {
		p.Begin(Reading{Boundary: chunk.Lines})
	}
	if p.failure != nil {
		return nil, p.failure
	}
	text, err := next()
	p.lines.pass(text)
	p.chunk = text
	if len(text) > 0 {
		p.endsMidLine = !chunk.IsLineEnd(text[len(text)-1])
	}
	switch {
	case errors.Is(err, chunk.ErrTooLong):
		p.failure = p.tooLong()
	case err != nil && !errors.Is(err, io.EOF):
		p.failure = err
	default:
		return text, err
	}
	return nil, p.failure
}

// tooLong returns the error for a next record of over chunk.Longest bytes.
func (p *Part) tooLong() error {
	longest, limit := chunk.Longest(p.reader.budget), "the most that this job reads as one record; break it up"
	if longest < chunk.LongestRecord {
		limit = "the most that fits a thread's share of the memory; raise --memory, lower --threads, or break it up"
	}
	return fmt.Errorf("%s: this %s is %w %s, %s", p.Where(0), p.unit, chunk.ErrTooLong, memory.Size(longest), limit)
}

// Read gives the part's chunks as one stream. They are Lines unless Begin chose otherwise.
func (p *Part) Read(into []byte) (int, error) { return p.copyFrom(p.Next, into) }

// Beyond returns the stream of the chunks that Extend gives.
func (p *Part) Beyond() io.Reader { return beyond{p} }

type beyond struct{ part *Part }

func (b beyond) Read(into []byte) (int, error) { return b.part.copyFrom(b.part.Extend, into) }

func (p *Part) copyFrom(next func() ([]byte, error), into []byte) (n int, err error) {
	if len(p.unread) == 0 {
		p.unread, err = next()
	}
	n = copy(into, p.unread)
	p.unread = p.unread[n:]
	return n, err
}

// read makes the part the chunker's feed.
func (p *Part) read(into []byte) (int, error) {
	decoder := &p.reader.decoder
	n, err := cmp.Or(p.filtered, decoder).Read(into)
	p.reader.reportProgress()
	if errors.Is(err, io.EOF) && p.brokeOff() {
		return n, chunk.ErrCutShort
	}
	p.warnOfDecoding(decoder.Faulty())
	switch {
	case !errors.Is(err, io.EOF) || p.Last || p.window.stop == p.size:
		return n, err
	case n > 0:
		return n, nil
	}
	p.window.stop, p.warned = p.size, true // the next piece's reader warns of the rest
	decoder.Reset(&p.window, &p.charset)
	return 0, chunk.ErrPieceEnd
}
