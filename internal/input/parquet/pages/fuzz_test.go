package pages_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

// withoutChecksums rewrites a column chunk so that a changed byte gets past them.
func withoutChecksums(t testing.TB, chunk []byte) (plain []byte) {
	for rest := bytes.NewBuffer(chunk); rest.Len() > 0; {
		var header format.PageHeader
		err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(rest)).Decode(&header)
		if err != nil {
			t.Fatal(err)
		}
		header.CRC = 0
		encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
		if err != nil {
			t.Fatal(err)
		}
		plain = slices.Concat(plain, encoded, rest.Next(int(header.CompressedPageSize)))
	}
	return plain
}

// Any bytes give values or an error, and a reader that is used again keeps nothing of them.
func FuzzPages(f *testing.F) {
	text := "some text"
	rows := []row{{Plain: text, Optional: &text, Indexed: &text, Nested: [][]string{{text, ""}}, List: []string{text, text},
		Document: new(strings.Repeat(text, 30))}, {}}
	stored, file := write(f, rows)
	chunks := file.Metadata().RowGroups[0].Columns
	for _, version := range []int{1, 2} {
		stored, file := write(f, rows, parquet.DataPageVersion(version))
		for column, chunk := range file.Metadata().RowGroups[0].Columns {
			f.Add(withoutChecksums(f, stored[pages.Start(&chunk.MetaData):][:chunk.MetaData.TotalCompressedSize]), uint8(column))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, number uint8) {
		column := int(number) % len(chunks)
		want, _ := stream(stored, file, column)
		chunk := format.ColumnChunk{MetaData: format.ColumnMetaData{TotalCompressedSize: int64(len(data))}}
		reader, values := pages.Open(bytes.NewReader(data), &chunk, leafOf(file, column)), make([]parquet.Value, 100)
		for range 100 { // a short run of levels may stand for millions of nulls
			if _, err := reader.ReadValues(values); err != nil {
				break
			}
		}
		reader.Close()
		chunk.MetaData.Type, chunk.MetaData.Codec = format.ByteArray, format.Snappy
		chunk.MetaData.Encoding = []format.Encoding{format.Plain}
		pages.Packed(bytes.NewReader(data), &chunk, leafOf(file, column), int64(len(rows)))
		if got, err := stream(stored, file, column); err != nil || len(got) < len(rows) || !slices.Equal(got, want) {
			t.Errorf("the next column gave %q, %v; want %q", got, err, want)
		}
	})
}
