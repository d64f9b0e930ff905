package pages_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

type row struct {
	Plain    string     `parquet:"plain,plain"`
	Optional *string    `parquet:"optional,plain"`
	Indexed  *string    `parquet:"indexed,dict"`
	Nested   [][]string `parquet:"nested,list"`
	List     []string   `parquet:"list,dict"`
	Document *string    `parquet:"document,dict"`
}

// someRows has empty and null values, long ones, and repeats that lie far apart.
func someRows(count int) (rows []row) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		if random.IntN(200) == 0 {
			return strings.Repeat("long ", 20_000)
		}
		return strings.Repeat(fmt.Sprint(random.IntN(500)*1_000_003, " "), random.IntN(30))
	}
	for i := range count {
		next := row{Plain: text(), List: make([]string, i%3)}
		if i%5 > 0 {
			next.Optional, next.Indexed, next.List = new(text()), new(text()), append(next.List, text())
			next.Document = new(strings.Repeat(text(), 4))
			next.Nested = [][]string{nil, {text(), text()}}
		}
		rows = append(rows, next)
	}
	return rows
}

func write(t testing.TB, rows []row, options ...parquet.WriterOption) (stored []byte, file *parquet.File) {
	var written bytes.Buffer
	options = append(options, parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))
	err := parquet.Write(&written, rows, options...)
	if err == nil {
		file, err = parquet.OpenFile(bytes.NewReader(written.Bytes()), int64(written.Len()))
	}
	if err != nil {
		t.Fatal(err)
	}
	return written.Bytes(), file
}

func readAll(from parquet.ValueReader) (all []string, err error) {
	values := make([]parquet.Value, 100)
	for err == nil {
		var n int
		n, err = from.ReadValues(values)
		for _, v := range values[:n] {
			all = append(all, fmt.Sprint(v.RepetitionLevel(), v.DefinitionLevel(), v.IsNull(), string(v.ByteArray())))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

func leafOf(file *parquet.File, column int) *parquet.Column {
	leaf := file.Root()
	for _, name := range file.Schema().Columns()[column] {
		leaf = leaf.Column(name)
	}
	return leaf
}

func stream(stored []byte, file *parquet.File, column int) ([]string, error) {
	strings := pages.Open(bytes.NewReader(stored), &file.Metadata().RowGroups[0].Columns[column], leafOf(file, column))
	defer strings.Close()
	return readAll(strings)
}

func TestValuesAreTheLibrarys(t *testing.T) {
	rows := someRows(1000)
	for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd} {
		for version, pageSize := range map[int]int{1: 1 << 20, 2: 20_000} {
			stored, file := write(t, rows, parquet.Compression(codec), parquet.DataPageVersion(version), parquet.PageBufferSize(pageSize))
			for column, chunk := range file.RowGroups()[0].ColumnChunks() {
				want, wantErr := readAll(parquet.NewColumnChunkValueReader(chunk))
				got, err := stream(stored, file, column)
				if err = errors.Join(err, wantErr); err != nil || len(got) < len(rows) || !slices.Equal(got, want) || !pages.CanRead(&file.Metadata().RowGroups[0].Columns[column]) {
					t.Errorf("%v, version %d, column %d: got %d values, want %d, %v", codec, version, column, len(got), len(want), err)
				}
			}
		}
	}
}

func TestOtherColumnsAreLeftToTheLibrary(t *testing.T) {
	_, file := write(t, someRows(1), parquet.Compression(&parquet.Lz4Raw))
	if pages.CanRead(&file.Metadata().RowGroups[0].Columns[0]) {
		t.Error("LZ4 is accepted")
	}
}

func TestDamageIsAnError(t *testing.T) {
	stored, file := write(t, someRows(20))
	chunk := &file.Metadata().RowGroups[0].Columns[0].MetaData
	end := pages.Start(chunk) + chunk.TotalCompressedSize
	if _, err := stream(stored[:end-1], file, 0); err == nil {
		t.Error("a page that is cut short was read")
	}
	stored[end-1]++
	if _, err := stream(stored, file, 0); err == nil {
		t.Error("a changed page was read")
	}
}
