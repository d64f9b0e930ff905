package output

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/value/celltype"
)

const parquetMagic = "PAR1"

// rowGroup is what the footer needs to know of a row group, wherever it lands.
type rowGroup struct {
	Rows   int64
	Chunks []columnChunk
}

type columnChunk struct {
	Size, PlainSize int64
	Nulls           int64
	Least, Most     []byte // nil if unknown
}

func (c Column) cellType() celltype.Type {
	return [...]celltype.Type{
		Text: c.Kept, Int: {Kind: celltype.Int, Bits: 64}, Float: {Kind: celltype.Float, Bits: 64},
	}[c.Type]
}

// parquetFooter ends a file in which groups follow the magic number without gaps.
func parquetFooter(columns []Column, groups []rowGroup) ([]byte, error) {
	file := format.FileMetaData{
		Version:   1,
		CreatedBy: "rankfold",
		Schema:    []format.SchemaElement{{Name: "rankfold", NumChildren: thrift.New(int32(len(columns)))}},
		RowGroups: make([]format.RowGroup, len(groups)),
	}
	for _, column := range columns {
		file.Schema = append(file.Schema, column.cellType().SchemaElement(column.Name))
		file.ColumnOrders = append(file.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	offset := int64(len(parquetMagic))
	for i, group := range groups {
		file.RowGroups[i] = group.describe(file.Schema[1:], offset)
		file.RowGroups[i].Ordinal = int16(min(i, math.MaxInt16)) // only encryption relies on it
		file.NumRows += group.Rows
		offset += file.RowGroups[i].TotalCompressedSize
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &file)
	if len(footer) > math.MaxInt32 {
		return nil, errors.New("the result is too big for one Parquet file; " +
			"write a folder, with -o DIR/ --format parquet")
	}
	return append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...), err
}

func (g rowGroup) describe(columns []format.SchemaElement, offset int64) format.RowGroup {
	described := format.RowGroup{NumRows: g.Rows, FileOffset: offset}
	for i, chunk := range g.Chunks {
		described.Columns = append(described.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
			Type:                  columns[i].Type.V,
			Encoding:              []format.Encoding{format.Plain, format.RLE},
			PathInSchema:          []string{columns[i].Name},
			Codec:                 format.Snappy,
			NumValues:             g.Rows,
			TotalUncompressedSize: chunk.PlainSize,
			TotalCompressedSize:   chunk.Size,
			DataPageOffset:        offset + described.TotalCompressedSize,
			Statistics: format.Statistics{
				NullCount: chunk.Nulls, MinValue: chunk.Least, MaxValue: chunk.Most,
			},
		}})
		described.TotalByteSize += chunk.PlainSize
		described.TotalCompressedSize += chunk.Size
	}
	return described
}
