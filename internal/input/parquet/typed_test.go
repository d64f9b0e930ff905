package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/columnar"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/where"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

type mixed struct {
	Whole   *int64    `parquet:"whole"`
	Small   *int32    `parquet:"small,dict"`
	Big     uint32    `parquet:"big"`
	Real    *float64  `parquet:"real"`
	Rounded *float64  `parquet:"rounded,dict"`
	Price   int64     `parquet:"price,decimal(2:18)"`
	Name    *string   `parquet:"name,dict"`
	When    time.Time `parquet:"when,timestamp(millisecond)"`
	Text    *string   `parquet:"text,plain"`
	Tags    []string  `parquet:"tags,list"`
}

func orNull[T any](random *rand.Rand, value T) *T {
	if random.IntN(5) == 0 {
		return nil
	}
	return &value
}

func mixedFile(t *testing.T, count, textSize int, options ...parquet.WriterOption) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	rows := make([]mixed, count)
	for i := range rows {
		rows[i] = mixed{
			Whole: orNull(random, int64(i)<<(i/100)), Small: orNull(random, random.Int32N(9)-4), Big: uint32(i) << 20,
			Real:    orNull(random, []float64{random.NormFloat64(), math.NaN(), 1e300}[random.IntN(40)/38]),
			Rounded: orNull(random, float64(random.IntN(99))/10), Price: random.Int64N(1000) - 500,
			Name: orNull(random, []string{"en", "en ", " fr", "de", "e\x01", ""}[random.IntN(6)]),
			When: time.UnixMilli(random.Int64N(6) * 500), Tags: make([]string, i%3),
			Text: orNull(random, fmt.Sprintf("%0*d", textSize, i)),
		}
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func eachBatch(t *testing.T, from *table, each func(*record.Row)) {
	t.Helper()
	for {
		row, err := from.Next()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		each(row)
	}
}

func TestFloatsAndBatchesAgreeWithTheText(t *testing.T) {
	reader, typed := openParquet(t, mixedFile(t, 4000, 1, parquet.PageBufferSize(4<<10))), map[string]bool{}
	eachBatch(t, reader, func(row *record.Row) {
		row.Skip(row.Ahead / 3)
		for column, name := range reader.names {
			batch, floats, spelled := row.Batch(column), row.Floats(column), *row
			spelled.Spell()
			text := spelled.Batch(column)
			for i := range text.Len {
				if !bytes.Equal(batch.Cell(i), text.Cell(i)) {
					t.Fatalf("%s: got %q, want %q", name, batch.Cell(i), text.Cell(i))
				}
			}
			for i, value := range floats {
				typed[name] = true
				want, isNumber := new(big.Rat).SetString(string(text.Cell(i)))
				got, _ := new(big.Rat).SetString(string(decimal.AppendShortest(nil, value, 64)))
				if isNumber == math.IsNaN(value) || isNumber && got.Cmp(want) != 0 {
					t.Fatalf("%s: got %v for %q", name, value, text.Cell(i))
				}
			}
		}
	})
	if len(typed) != 6 {
		t.Errorf("the typed columns are %v", typed)
	}
}

func TestPiecesShareALargeRowGroup(t *testing.T) {
	for _, pageSize := range []int{8 << 10, 8 << 20} {
		file := mixedFile(t, 1500, 600, parquet.PageBufferSize(pageSize), parquet.Compression(&parquet.Gzip))
		header, want, _ := strings.Cut(show(openParquet(t, file)), " / ")
		threads := []*table{openParquet(t, file), openParquet(t, file), openParquet(t, file)}
		random, busy := rand.New(rand.NewPCG(2, 2)), 0
		const pieces = 20
		got, step := make([]string, pieces), int64(len(file)/pieces+1)
		for _, piece := range []int{11, 3, 0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 12, 13, 14, 15, 16, 17, 18, 19} {
			reader, start := threads[random.IntN(len(threads))], int64(piece)*step
			reader.limit(columnar.Piece{Start: start, End: start + step, IsMuch: func(int64) bool { return true }})
			got[piece] = strings.TrimPrefix(show(reader), header)
			reader.Close()
			if got[piece] != "" {
				busy++
			}
		}
		if strings.Join(got, "") != " / "+want || busy < pieces*3/4 {
			t.Errorf("pages of %d bytes: %d pieces have rows, or they are not the file's", pageSize, busy)
		}
	}
}

func TestStatisticsSkipOnlyRowsThatFail(t *testing.T) {
	file := mixedFile(t, 300, 3, parquet.MaxRowsPerRowGroup(2))
	reader := openParquet(t, file)
	for field, values := range map[string][]string{
		"whole": {"50", "50.0", "x"}, "small": {"-1"}, "real": {"0.5"}, "rounded": {"5"}, "price": {"-0.25"},
		"name": {"en", "fr", "e\x01", "5"}, "text": {"150"}, "tags": {"[]"},
		"when": {"1970-01-01T00:00:01Z", "1970-01-01T00:00:01.5Z"},
	} {
		column, _ := reader.names.Find(field)
		reader.rows.Select([]int{column})
		hasSkipped := false
		for _, operator := range []string{"=", "!=", "<", "<=", ">", ">=", "~"} {
			for _, value := range values {
				condition, err := where.Parse(field + operator + value)
				if err != nil {
					continue
				}
				read := func(conditions ...*where.Condition) (passed []int64, all int) {
					reader.closeGroup()
					reader.limit(columnar.Piece{End: math.MaxInt64})
					reader.where = conditions
					eachBatch(t, reader, func(row *record.Row) {
						for row.Spell(); ; row.Skip(1) {
							all++
							if !row.IsNull(column) && new(where.Tester).Passes(condition, row.Trimmed(column), 0) {
								passed = append(passed, row.Line)
							}
							if row.Ahead == 0 {
								return
							}
						}
					})
					return passed, all
				}
				want, all := read()
				got, some := read(condition)
				if !slices.Equal(got, want) {
					t.Errorf("%s%s%q: rows %v pass, not %v", field, operator, value, want, got)
				}
				hasSkipped = hasSkipped || some < all*3/4
			}
		}
		if hasSkipped == (field == "tags") {
			t.Errorf("%s: a quarter of the rows skipped: %v", field, hasSkipped)
		}
	}
}

func TestSparksLastYearsDoNotOverflow(t *testing.T) {
	want := time.Date(290000, 12, 30, 23, 0, 0, 0, time.UTC)
	const microsInDay = 86400e6
	julian := want.UnixMicro() + 2440588*microsInDay // overflows, as it does in Spark
	nanos := uint64(julian % microsInDay * 1000)
	got := legacyTime(deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(julian / microsInDay)})
	if !got.Equal(want) {
		t.Errorf("got %v", got.UTC())
	}
}

func TestChunksOfEarlyWritersAreLengthened(t *testing.T) {
	file := parquetOf(t, 10, mixed{Name: new("en")})
	want := show(openParquet(t, file))
	about := openParquet(t, file).file.Metadata()
	about.CreatedBy = "parquet-mr"
	for i := range about.RowGroups[0].Columns {
		about.RowGroups[0].Columns[i].MetaData.TotalCompressedSize -= 15
	}
	if got := show(openParquet(t, withFooter(t, file, about))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func withFooter(t *testing.T, file []byte, about *format.FileMetaData) []byte {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), about)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(file, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
}
