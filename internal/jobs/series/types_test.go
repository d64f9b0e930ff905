package series

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/rankfold/rankfold/internal/harness"
)

type typedRow struct {
	Key    int32            `parquet:"key"`
	Small  int8             `parquet:"small"`
	Big    uint64           `parquet:"big"`
	Dry    *bool            `parquet:"dry"`
	Single float32          `parquet:"single"`
	Double float64          `parquet:"double"`
	Name   *string          `parquet:"name"`
	Cents  int32            `parquet:"cents,decimal(2:9)"`
	Price  int64            `parquet:"price,decimal(3:18)"`
	Wide   [16]byte         `parquet:"wide,decimal(4:38)"`
	Day    int32            `parquet:"day,date"`
	Clock  int32            `parquet:"clock,time(millisecond)"`
	When   int64            `parquet:"when,timestamp(microsecond)"`
	Local  int64            `parquet:"local,timestamp(nanosecond:local)"`
	Spark  deprecated.Int96 `parquet:"spark"`
	ID     [16]byte         `parquet:"id,uuid"`
}

func TestParquetComesOutAsItWentIn(t *testing.T) {
	const julian1970 = 2440588
	minusOne := [16]byte{255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255}
	want := []typedRow{
		{Key: 1, Spark: deprecated.Int96{0, 0, julian1970}},
		{2, -128, math.MaxUint64, new(true), 0.1, math.NaN(), new(""), -5, -1, minusOne, -1, 86_399_999, -1, -1, deprecated.Int96{1, 2, 3}, [16]byte{1, 15: 255}},
		{3, 127, 7, new(false), math.MaxFloat32, math.Inf(-1), new(" é"), 999_999_999, 1e18 - 1, [16]byte{0xF0, 15: 1},
			math.MaxInt32, 86_400_000, math.MaxInt64, math.MinInt64, deprecated.Int96{0, 0, julian1970 - 1}, minusOne},
	}
	from, to := filepath.Join(t.TempDir(), "from.parquet"), filepath.Join(t.TempDir(), "to.parquet")
	if err := parquet.WriteFile(from, []typedRow{want[2], want[0], want[1]}); err != nil {
		t.Fatal(err)
	}
	harness.Output(t, 1, "series", "--key", "key", "--order", "small", from, "-o", to)
	got, err := parquet.ReadFile[typedRow](to)
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if diff := cmp.Diff(typesIn(t, from), typesIn(t, to)); diff != "" {
		t.Error(diff)
	}
}

func typesIn(t *testing.T, path string) (types []string) {
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(stored), int64(len(stored)))
	if err != nil {
		t.Fatal(err)
	}
	for _, column := range file.Root().Columns() {
		types = append(types, column.Name()+" "+column.Type().String())
	}
	return types
}
