package unpack_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"

	klauspost "github.com/klauspost/compress/gzip"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

// benchmarkReader reads size bytes from what open returns, again and again.
func benchmarkReader(b *testing.B, name string, size int, open func() (io.Reader, error)) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(size))
		b.ReportAllocs()
		buffer := make([]byte, 64<<10)
		for b.Loop() {
			reader, err := open()
			if err != nil {
				b.Fatal(err)
			}
			// The wrappers keep io.CopyBuffer to plain reads, as a job makes them.
			n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{reader}, buffer)
			if err != nil || n != int64(size) {
				b.Fatalf("read %d of %d bytes, %v", n, size, err)
			}
		}
	})
}

func BenchmarkGzipBesideLibrary(b *testing.B) {
	text := harness.Prose(b)
	var stored bytes.Buffer
	writer := gzip.NewWriter(&stored)
	_, _ = writer.Write(text)
	_ = writer.Close()

	var ours unpack.Decompressor
	benchmarkReader(b, "ours", len(text), func() (io.Reader, error) {
		return ours.Open(unpack.Gzip, bytes.NewReader(stored.Bytes()))
	})
	var library klauspost.Reader
	benchmarkReader(b, "library", len(text), func() (io.Reader, error) {
		return &library, library.Reset(bytes.NewReader(stored.Bytes()))
	})
}

// BenchmarkSnappyBesideLibrary decodes one block. B/op is what each must hold.
func BenchmarkSnappyBesideLibrary(b *testing.B) {
	text := harness.Prose(b)
	block := unpack.SnappyInSteps(text)
	benchmarkReader(b, "ours", len(text), func() (io.Reader, error) {
		stream := new(unpack.Snappy)
		stream.Reset(bytes.NewReader(block))
		return stream, nil
	})
	benchmarkReader(b, "library", len(text), func() (io.Reader, error) {
		whole, err := snappy.Decode(nil, slices.Clone(block)) // it needs the block in memory too
		return bytes.NewReader(whole), err
	})
}
