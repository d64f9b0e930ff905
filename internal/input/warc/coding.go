package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

const mostCodings = 4

func tooLong(longest int) error {
	return fmt.Errorf("the body is %w %s, the most that fits one record in a thread's share of --memory",
		chunk.ErrTooLong, memory.Size(longest))
}

// bodyDecoder undoes the codings of HTTP.
type bodyDecoder struct {
	stored, decoded record.Buffer
	gzip            gzip.Reader
}

// decode may overwrite the body, which lies in stored. Some crawlers decode a body
// and keep the header that says it is coded, and most cut a long one short.
func (d *bodyDecoder) decode(body []byte, sent *payload) ([]byte, error) {
	if len(sent.codings) > mostCodings {
		return nil, fmt.Errorf("the body has more than %d codings", mostCodings)
	}
	for _, coding := range slices.Backward(sent.codings) {
		if coding == "chunked" {
			body = joinChunks(body)
			continue
		}
		err := d.expand(body, coding)
		switch {
		case err == nil, errors.Is(err, io.ErrUnexpectedEOF) && len(d.decoded.Data) > 0 && !isText(body):
			body, d.stored, d.decoded = d.decoded.Data, d.decoded, d.stored
		case errors.Is(err, chunk.ErrTooLong):
			return nil, err
		case !isText(body):
			return nil, fmt.Errorf("its %s body cannot be decoded: %w", coding, err)
		}
	}
	return body, nil
}

func isText(body []byte) bool {
	_, isText := charset.Detect(headOf(body), "utf-8")
	return isText && unpack.KindOf(body) == unpack.Text
}

// expand decompresses a body into decoded.
func (d *bodyDecoder) expand(body []byte, coding string) error {
	d.decoded.Data = d.decoded.Data[:0]
	stream, err := d.open(body, coding)
	if err != nil {
		return err
	}
	defer stream.Close()
	for longest := chunk.Longest(d.decoded.Budget); ; {
		data := d.decoded.Data
		if len(data) > longest {
			return tooLong(longest)
		}
		room := min(max(len(data), 64<<10), longest+1-len(data))
		data = slices.Grow(d.decoded.Reserve(data, room), room)
		n, err := chunk.Fill(stream, data[len(data):len(data)+room])
		d.decoded.Data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (d *bodyDecoder) open(body []byte, coding string) (io.ReadCloser, error) {
	from := bytes.NewReader(body)
	switch coding {
	case "gzip", "x-gzip":
		err := d.gzip.Reset(from)
		d.gzip.Multistream(false) // servers send rubbish after it
		return &d.gzip, err
	case "deflate":
		if wrapped, err := zlib.NewReader(from); err == nil {
			return wrapped, nil
		}
		return flate.NewReader(bytes.NewReader(body)), nil
	case "br":
		return io.NopCloser(brotli.NewReader(from)), nil
	case "zstd":
		const largestWindow = 8 << 20 // RFC 9659
		stream, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
		if err != nil {
			return nil, err
		}
		return stream.IOReadCloser(), nil
	}
	return nil, errors.New("the coding is unknown")
}

// joinChunks undoes the chunked coding in place. From where the body stops being
// chunked, it is kept as it is.
func joinChunks(body []byte) []byte {
	joined := body[:0]
	for rest := body; ; {
		line, data, isLine := bytes.Cut(rest, []byte("\n"))
		digits, _, _ := bytes.Cut(line, []byte(";"))
		size, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 31)
		switch {
		case err != nil, !isLine && len(joined) == 0:
			return append(joined, rest...)
		case size == 0, !isLine:
			return joined
		case int(size) < len(data) && !chunk.IsLineEnd(data[size]):
			return append(joined, rest...)
		}
		end := min(int(size), len(data))
		rest = bytes.TrimPrefix(bytes.TrimPrefix(data[end:], []byte("\r")), []byte("\n"))
		joined = append(joined, data[:end]...)
	}
}
