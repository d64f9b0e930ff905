package pages

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/unpack"
)

// pageReader walks the pages of a column chunk, and unpacks each as a stream.
type pageReader struct {
	file            io.ReaderAt
	codec           format.CompressionCodec
	body, next, end int64 // the offsets of the page's data, the next page, and the chunk's end
	header          format.PageHeader

	decompressor unpack.Decompressor
	snappy       *unpack.Snappy
}

func (r *pageReader) reset(file io.ReaderAt, chunk *format.ColumnMetaData) {
	r.file, r.codec, r.next = file, chunk.Codec, Start(chunk)
	r.end = r.next + chunk.TotalCompressedSize
}

// Start returns the offset of a column chunk's first page.
func Start(chunk *format.ColumnMetaData) int64 {
	return cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
}

// advance reads the next page's header, or returns io.EOF.
func (r *pageReader) advance() error {
	if r.next >= r.end {
		return io.EOF
	}
	rest := io.NewSectionReader(r.file, r.next, r.end-r.next)
	buffered := bufio.NewReaderSize(rest, 1<<10)
	r.header = format.PageHeader{}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&r.header); err != nil {
		return unexpected(err)
	}
	read, _ := rest.Seek(0, io.SeekCurrent)
	r.body = r.next + read - int64(buffered.Buffered())
	r.next = r.body + int64(r.header.CompressedPageSize)
	if r.next < r.body || r.next > r.end || r.header.UncompressedPageSize < 0 {
		return errMalformed
	}
	return nil
}

func (r *pageReader) verify() error {
	if r.header.CRC == 0 {
		return nil
	}
	checksum := crc32.NewIEEE()
	_, err := io.Copy(checksum, r.stored(0))
	if err == nil && checksum.Sum32() != uint32(r.header.CRC) {
		return errors.New("a page's checksum is wrong")
	}
	return err
}

// stored returns the page's data after so many bytes.
func (r *pageReader) stored(skipped int64) *io.SectionReader {
	return io.NewSectionReader(r.file, r.body+skipped, r.next-r.body-skipped)
}

// open returns what the page's data holds after so many bytes.
func (r *pageReader) open(skipped int64, isPacked bool) (io.Reader, error) {
	switch stored := r.stored(skipped); {
	case !isPacked || r.codec == format.Uncompressed || stored.Size() == 0:
		return stored, nil
	case r.codec == format.Gzip:
		return r.decompressor.Open(unpack.Gzip, stored)
	case r.codec == format.Zstd:
		return r.decompressor.Open(unpack.Zstd, stored)
	default:
		if r.snappy == nil {
			r.snappy = new(unpack.Snappy)
		}
		r.snappy.Reset(stored)
		return &snappyPage{from: r.snappy, stored: stored}, nil
	}
}

// snappyPage decodes a page as a stream, unless it turns out that it cannot be.
type snappyPage struct {
	from   io.Reader
	stored *io.SectionReader
	given  int
}

func (s *snappyPage) Read(p []byte) (int, error) {
	n, err := s.from.Read(p)
	s.given += n
	if !errors.Is(err, unpack.ErrFarCopy) {
		return n, err
	}
	whole := make([]byte, s.stored.Size())
	if _, err = s.stored.ReadAt(whole, 0); err == nil {
		whole, err = s2.Decode(nil, whole)
	}
	if err == nil {
		s.from = bytes.NewReader(whole[s.given:])
	}
	return n, err
}
