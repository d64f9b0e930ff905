package output

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

var gzipWriters, zstdEncoders sync.Pool

// compress appends data as one gzip member or zstd frame. Both formats read a
// series of those as one stream, which lets every thread compress on its own.
func compress(extension string, to, data []byte) []byte {
	switch extension {
	case gzipExtension:
		return appendGzip(to, data)
	case zstdExtension:
		return appendZstd(to, data)
	}
	return append(to, data...)
}

func appendGzip(to, data []byte) []byte {
	packed := bytes.NewBuffer(to)
	writer, ok := gzipWriters.Get().(*gzip.Writer)
	if !ok {
		writer = gzip.NewWriter(nil)
	}
	defer gzipWriters.Put(writer)
	writer.Reset(packed)
	_, _ = writer.Write(data) // a bytes.Buffer takes everything
	_ = writer.Close()
	return packed.Bytes()
}

func appendZstd(to, data []byte) []byte {
	encoder, ok := zstdEncoders.Get().(*zstd.Encoder)
	if !ok {
		// Only invalid options are an error.
		encoder, _ = zstd.NewWriter(nil,
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2*compressedBlock), zstd.WithZeroFrames(true))
	}
	defer zstdEncoders.Put(encoder)
	return encoder.EncodeAll(data, to)
}
