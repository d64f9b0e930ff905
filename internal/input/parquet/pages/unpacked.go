package pages

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// bufferSize bounds the values that are read without a copy of their own.
const bufferSize = 64 << 10

// unpacked reads what the pages of a column chunk hold.
type unpacked struct {
	page pageReader
	text *bufio.Reader // the current page
	long []byte        // holds what does not fit its buffer
}

// reset goes before the first page of a chunk. With a nil file it lets go of the last.
func (u *unpacked) reset(file io.ReaderAt, chunk *format.ColumnMetaData) {
	if u.text == nil {
		u.text = bufio.NewReaderSize(nil, bufferSize)
	}
	u.page.reset(file, chunk)
	u.text.Reset(bytes.NewReader(nil))
	u.long = nil
}

func (u *unpacked) unpack(skipped int32, isPacked bool) error {
	if err := u.page.verify(); err != nil {
		return err
	}
	text, err := u.page.open(int64(skipped), isPacked)
	u.text.Reset(text)
	return err
}

// finishPage reads the rest of the page, since a codec's checksum comes last.
func (u *unpacked) finishPage() error {
	_, err := io.Copy(io.Discard, u.text)
	return err
}

// holdsValue reports whether the next value can be taken without overwriting earlier ones.
func (u *unpacked) holdsValue() bool {
	held, _ := u.text.Peek(u.text.Buffered())
	return len(held) >= 4 && int(binary.LittleEndian.Uint32(held)) <= len(held)-4
}

func (u *unpacked) takeWithLength() ([]byte, error) {
	length, err := u.take(4)
	if err != nil {
		return nil, err
	}
	return u.take(int(binary.LittleEndian.Uint32(length)))
}

// take returns the page's next bytes, until the buffer is next filled.
func (u *unpacked) take(size int) ([]byte, error) {
	switch {
	case size > int(u.page.header.UncompressedPageSize):
		return nil, errMalformed
	case size > bufferSize:
		u.long = slices.Grow(u.long[:0], size)[:size]
		_, err := io.ReadFull(u.text, u.long)
		return u.long, err
	}
	taken, err := u.text.Peek(size)
	_, _ = u.text.Discard(len(taken))
	return taken, err
}
