package source

import "io"

// Bytes returns an unread part's file as a stream, undecoded, from an offset to its end. The
// offset must be 0 unless the file is cut.
func (p *Part) Bytes(from int64) io.Reader {
	if p.file == nil {
		return reporting{&p.replay, p.reader}
	}
	return reporting{p.reader.metered(&window{p.file, from, p.size}), p.reader}
}

// HasOffsets reports whether Stored reads the file where it lies, and need not hold it.
func (p *Part) HasOffsets() bool { return p.file != nil }

type reporting struct {
	from   io.Reader
	reader *Reader
}

func (r reporting) Read(p []byte) (int, error) {
	defer r.reader.reportProgress()
	return r.from.Read(p)
}

// Encoding returns what --encoding names, for a Binary part that holds text.
func (p *Part) Encoding() string { return p.reader.plan.Options.Encoding }
