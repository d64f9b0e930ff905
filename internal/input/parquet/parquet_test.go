package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/internal/input/columnar"
)

func parquetOf[T any](t testing.TB, rowsInGroup int64, rows ...T) []byte {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(rowsInGroup)); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func openParquet(t *testing.T, file []byte) *table {
	t.Helper()
	reader := new(table)
	if err := reader.open("t", bytes.NewReader(file), int64(len(file))); err != nil {
		t.Fatal(err)
	}
	for column := range reader.names {
		reader.rows.Selected = append(reader.rows.Selected, column)
	}
	t.Cleanup(reader.Close)
	return reader
}

// show returns the header and rows as "a|b / 1|2", and then any fault.
func show(from *table) string {
	rows := []string{strings.Join(from.names, "|")}
	for {
		row, err := from.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(rows, " / ")
		} else if err != nil {
			return strings.Join(append(rows, err.Error()), " / ")
		}
		for row.Spell(); ; row.Skip(1) {
			var cells []string
			for i := range row.Len() {
				cells = append(cells, string(row.Cell(i)))
			}
			rows = append(rows, strings.Join(cells, "|"))
			if row.Ahead == 0 {
				break
			}
		}
	}
}

func TestParquetValuesAsText(t *testing.T) {
	type row struct {
		Name  *string   `parquet:"name,dict"`
		Big   uint64    `parquet:"big"`
		Real  float32   `parquet:"real"`
		Price int64     `parquet:"price,decimal(3:10)"`
		Wide  [10]byte  `parquet:"wide,decimal(1:22)"`
		Day   int32     `parquet:"day,date"`
		When  time.Time `parquet:"when,timestamp(millisecond)"`
		Tags  []string  `parquet:"tags,list"`
		Place struct {
			Dry bool `parquet:"dry"`
		} `parquet:"place"`
	}
	file := parquetOf(t, 10,
		row{Name: new("é"), Big: 1 << 63, Real: 0.1, Price: -5, Wide: [10]byte{0xFF}, Day: 365, When: time.UnixMilli(-1), Tags: []string{"a", `"`}},
		row{Real: 1e-7, When: time.Unix(0, 0)})
	want := "name|big|real|price|wide|day|when|tags|place.dry" +
		` / é|9223372036854775808|0.1|-0.005|-472236648286964521369.6|1971-01-01|1969-12-31T23:59:59.999Z|["a","\""]|false` +
		" / |0|1e-7|0.000|0.0|1970-01-01|1970-01-01T00:00:00Z|[]|false"
	if got := show(openParquet(t, file)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestParquetListsWithinListsAreRefusedOnlyIfRead(t *testing.T) {
	file := parquetOf(t, 10, struct {
		A int
		B [][]int `parquet:",list"`
	}{1, [][]int{{2}}})
	if got := show(openParquet(t, file)); !strings.Contains(got, `t: the column "B" has lists within lists`) {
		t.Errorf("got %s", got)
	}
	reader := openParquet(t, file)
	reader.rows.Select([]int{0})
	if got := show(reader); got != "A|B / 1|" {
		t.Errorf("got %s", got)
	}
}

type numbered struct{ A, B int }

func TestParquetRangesGiveEachRowOnce(t *testing.T) {
	var rows []numbered
	var want, got strings.Builder
	for i := range 100 {
		rows = append(rows, numbered{-1, i})
		fmt.Fprintf(&want, " / |%d", i)
	}
	file := parquetOf(t, 7, rows...)
	for start := int64(0); start < int64(len(file)); start += 500 {
		reader := openParquet(t, file)
		reader.rows.Select([]int{1})
		reader.limit(columnar.Piece{Start: start, End: start + 500, IsMuch: func(int64) bool { return false }})
		got.WriteString(strings.TrimPrefix(show(reader), "A|B"))
	}
	if got.String() != want.String() {
		t.Errorf("got %s", &got)
	}
}

func TestParquetCutShortIsNamed(t *testing.T) {
	file := parquetOf(t, 7, numbered{1, 2})
	err := new(table).open("t.parquet", bytes.NewReader(file), int64(len(file)-9))
	if err == nil || !strings.Contains(err.Error(), "t.parquet, which may be damaged") {
		t.Errorf("got %v", err)
	}
}
