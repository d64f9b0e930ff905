package clean

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A page ends before the first row that finds it this full.
const (
	pageBytes  = 1 << 20
	pageValues = 1 << 16
)

// pageWriter writes the values of a Parquet column as plain pages, and adds them to its chunk's figures.
type pageWriter struct {
	to    io.Writer
	leaf  *parquet.Column
	chunk *format.ColumnMetaData
	batch [256]parquet.Value // for the caller to read into

	repetitions, definitions []byte
	values                   []byte
	nulls                    int64
	levels, page, packed     []byte
}

func newPageWriter(to io.Writer, leaf *parquet.Column, chunk *format.ColumnMetaData) *pageWriter {
	return &pageWriter{to: to, leaf: leaf, chunk: chunk}
}

func (w *pageWriter) add(value parquet.Value) error {
	if value.RepetitionLevel() == 0 && (len(w.values) >= pageBytes || len(w.definitions) >= pageValues) {
		if err := w.flush(); err != nil {
			return err
		}
	}
	place := len(w.definitions) - int(w.nulls)
	w.repetitions = append(w.repetitions, byte(value.RepetitionLevel()))
	w.definitions = append(w.definitions, byte(value.DefinitionLevel()))
	switch {
	case value.DefinitionLevel() < w.leaf.MaxDefinitionLevel():
		w.nulls++
	case w.chunk.Type == format.Boolean:
		if place%8 == 0 {
			w.values = append(w.values, 0)
		}
		w.values[place/8] |= value.Byte() << (place % 8)
	case w.chunk.Type == format.ByteArray:
		w.values = value.AppendBytes(binary.LittleEndian.AppendUint32(w.values, uint32(len(value.ByteArray()))))
	default:
		w.values = value.AppendBytes(w.values)
	}
	return nil
}

func (w *pageWriter) flush() (err error) {
	count := len(w.definitions)
	if count == 0 {
		return nil
	}
	w.page = w.page[:0]
	if err := w.addLevels(w.repetitions, w.leaf.MaxRepetitionLevel()); err != nil {
		return err
	}
	if err := w.addLevels(w.definitions, w.leaf.MaxDefinitionLevel()); err != nil {
		return err
	}
	w.page = append(w.page, w.values...)
	if w.packed, err = parquet.LookupCompressionCodec(w.chunk.Codec).Encode(w.packed[:0], w.page); err != nil {
		return err
	}
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(w.page)), CompressedPageSize: int32(len(w.packed)),
		CRC: int32(crc32.ChecksumIEEE(w.packed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(count), Encoding: format.Plain, Statistics: format.Statistics{NullCount: w.nulls},
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	if err != nil {
		return err
	}
	w.chunk.NumValues += int64(count)
	w.chunk.Statistics.NullCount += w.nulls
	w.chunk.TotalUncompressedSize += int64(len(header) + len(w.page))
	w.chunk.TotalCompressedSize += int64(len(header) + len(w.packed))
	w.repetitions, w.definitions, w.values, w.nulls = w.repetitions[:0], w.definitions[:0], w.values[:0], 0
	if _, err := w.to.Write(header); err != nil {
		return err
	}
	_, err = w.to.Write(w.packed)
	return err
}

func (w *pageWriter) addLevels(levels []byte, highest int) (err error) {
	if highest == 0 {
		return nil
	}
	encoding := rle.Encoding{BitWidth: bits.Len(uint(highest))}
	w.levels, err = encoding.EncodeLevels(w.levels, levels)
	w.page = append(binary.LittleEndian.AppendUint32(w.page, uint32(len(w.levels))), w.levels...)
	return err
}
