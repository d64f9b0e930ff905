package arrow_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
)

// The samples are one table, as testdata/write.py had pyarrow and Polars save it.
var samples = []string{"stream.arrow", "lz4.arrow", "zstd.arrow", "polars.arrow"}

func sample(t testing.TB, name string) []byte {
	stored, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func gzipped(stored []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(stored)
	_ = writer.Close()
	return packed.Bytes()
}

func plan(t *testing.T, stored []byte, options input.Options) *input.Plan {
	path := filepath.Join(t.TempDir(), "t")
	if err := os.WriteFile(path, stored, 0o600); err != nil {
		t.Fatal(err)
	}
	listed, err := input.List(t.Context(), []string{path}, options)
	if err != nil {
		t.Fatal(err)
	}
	return listed
}

var errEnough = errors.New("enough rows")

// cells returns each column's type and cells, by its name. With no columns, it reads none.
func cells(t *testing.T, listed *input.Plan, columns []string) (map[string][]string, error) {
	rank := input.Rank{Comm: cluster.Alone(), Threads: 1, Budget: memory.NewBudget(1 << 30)}
	table, err := input.OpenTable(t.Context(), rank, listed, format.Options{Need: columns, Only: true, Types: true})
	if err != nil {
		return nil, err
	}
	found := map[string][]string{}
	for i, name := range table.Columns {
		found[name] = []string{fmt.Sprint(table.Types[i])}
	}
	reader := table.NewReader(rank.Budget, nil, nil)
	defer reader.Close()
	for split := 0; split < listed.Splits() && err == nil && columns != nil; split++ {
		err = reader.Read(split, func(row *record.Row) error {
			for i, column := range table.Needed {
				cell := fmt.Sprint(row.Line, row.IsNull(column), string(row.Cell(column)))
				found[columns[i]] = append(found[columns[i]], cell)
			}
			if row.Line > 1000 { // a few damaged bytes may stand for billions of nulls
				return errEnough
			}
			return nil
		})
	}
	return found, err
}

func namesOf(columns map[string][]string) (names []string) {
	for name := range columns {
		if name != "pages" {
			names = append(names, name)
		}
	}
	return names
}

func TestCellsAreThoseOfParquet(t *testing.T) {
	for _, name := range samples {
		stored := sample(t, name)
		columns, err := cells(t, plan(t, stored, input.Options{}), nil)
		if err != nil || len(columns) < 7 {
			t.Fatal(name, columns, err)
		}
		want, err := cells(t, plan(t, sample(t, "table.parquet"), input.Options{}), namesOf(columns))
		if err != nil {
			t.Fatal(err)
		}
		for way, listed := range map[string]*input.Plan{
			"whole": plan(t, stored, input.Options{}),
			"cut":   plan(t, stored, input.Options{SplitSize: 97}),
			"gzip":  plan(t, gzipped(stored), input.Options{}),
		} {
			got, err := cells(t, listed, namesOf(columns))
			if err != nil {
				t.Fatal(name, way, err)
			}
			for column := range columns {
				if diff := cmp.Diff(want[column], got[column]); diff != "" {
					t.Errorf("%s, %s, column %s:\n%s", name, way, column, diff)
				}
			}
		}
	}
}

func documents(listed *input.Plan) (texts []string, _ error) {
	reader := input.NewReader(listed, input.Whole, memory.NewBudget(1<<30), nil)
	defer reader.Close()
	for split := range listed.Splits() {
		for document, err := range reader.Documents(split) {
			if err != nil {
				return texts, err
			}
			text, err := document.Next()
			if err != nil && !errors.Is(err, io.EOF) {
				return texts, err
			}
			texts = append(texts, string(text))
		}
	}
	return texts, nil
}

func TestDocumentsAreThoseOfParquet(t *testing.T) {
	for _, field := range []string{"text", "view", "label", "pages", "route.name", "whole"} {
		options := input.Options{Field: field}
		want, err := documents(plan(t, sample(t, "table.parquet"), options))
		if err != nil || len(want) != 24 {
			t.Fatal(len(want), err)
		}
		got, err := documents(plan(t, slices.Concat(sample(t, "stream.arrow"), sample(t, "zstd.arrow")), options))
		if err != nil || !slices.Equal(got, slices.Concat(want, want)) {
			t.Errorf("%s of two joined streams: got %q, %v; want twice %q", field, got, err, want)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	stream := sample(t, "stream.arrow")
	for name, stored := range map[string][]byte{
		"in the schema": stream[:500],
		"in a body":     stream[:len(stream)-50],
		"piped":         gzipped(stream[:len(stream)-50]),
		"no footer":     sample(t, "lz4.arrow")[:9000],
		"zeros":         slices.Concat(stream[:len(stream)-8], make([]byte, 100)),
	} {
		_, err := documents(plan(t, stored, input.Options{}))
		if err == nil || !strings.Contains(err.Error(), "t: the Arrow data is") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Any bytes give rows or an error, and no panic.
func FuzzArrow(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(f, name), name == "zstd.arrow")
	}
	f.Fuzz(func(t *testing.T, stored []byte, isPiped bool) {
		if isPiped {
			stored = gzipped(stored)
		}
		listed := plan(t, stored, input.Options{Format: "arrow", SplitSize: 5000})
		columns, err := cells(t, listed, nil)
		if err == nil {
			_, err = cells(t, listed, namesOf(columns))
		}
		if err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Error(err)
		}
	})
}
