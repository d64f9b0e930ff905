package pages_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

// googleSnappy packs 64 KiB at a time, as the writers of Arrow, Spark and DuckDB do.
type googleSnappy struct{ compress.Codec }

func (c googleSnappy) Encode(block, page []byte) ([]byte, error) {
	block = binary.AppendUvarint(block[:0], uint64(len(page)))
	for step := range slices.Chunk(page, 64<<10) {
		packed, err := c.Codec.Encode(nil, step)
		if err != nil {
			return nil, err
		}
		_, sizeLength := binary.Uvarint(packed)
		block = append(block, packed[sizeLength:]...)
	}
	return block, nil
}

// readers returns both ways to read text that is stored as documents of 4 KiB.
func readers(t testing.TB, text []byte, pageSize int) (ours, library func() valueReader) {
	var rows []row
	for document := range slices.Chunk(text, 4<<10) {
		rows = append(rows, row{Plain: string(document)})
	}
	stored, file := write(t, rows, parquet.Compression(googleSnappy{&parquet.Snappy}), parquet.PageBufferSize(pageSize))
	ours = func() valueReader {
		strings := pages.Open(bytes.NewReader(stored), &file.Metadata().RowGroups[0].Columns[0], leafOf(file, 0))
		return valueReader{strings, strings.Close}
	}
	library = func() valueReader {
		values := parquet.NewColumnChunkValueReader(file.RowGroups()[0].ColumnChunks()[0])
		return valueReader{values, func() { _ = values.Close() }}
	}
	return ours, library
}

type valueReader struct {
	parquet.ValueReader
	close func()
}

func (r valueReader) expect(t testing.TB, size int) {
	defer r.close()
	values := make([]parquet.Value, 100)
	var err error
	for err == nil {
		var n int
		n, err = r.ReadValues(values)
		for _, value := range values[:n] {
			size -= len(value.ByteArray())
		}
	}
	if size != 0 || !errors.Is(err, io.EOF) {
		t.Fatalf("%d bytes are missing, %v", size, err)
	}
}

// coldBytes returns what one reading allocates when no pool has buffers for it.
func coldBytes(t testing.TB, open func() valueReader, size int) uint64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	open().expect(t, size)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestALargePageIsNeverHeld(t *testing.T) {
	text := bytes.Repeat([]byte("some words "), 1<<20)
	ours, _ := readers(t, text, 2*len(text))
	if held := coldBytes(t, ours, len(text)); held > 1<<20 {
		t.Errorf("a page of %d bytes took %d bytes of memory", len(text), held)
	}
}

func BenchmarkPagesBesideLibrary(b *testing.B) {
	text := harness.Prose(b)
	for size, pageSize := range map[string]int{"1M-pages": 1 << 20, "one-page": 2 * len(text)} {
		ours, library := readers(b, text, pageSize)
		for name, open := range map[string]func() valueReader{"ours": ours, "library": library} {
			b.Run(size+"/"+name, func(b *testing.B) {
				held := coldBytes(b, open, len(text))
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					open().expect(b, len(text))
				}
				b.ReportMetric(float64(held)/1e6, "MB-held")
			})
		}
	}
}
