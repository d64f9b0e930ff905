package output

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
)

var sampleSchema = Schema{Columns: []Column{{Name: "word", Type: Text}, {Name: "count", Type: Int}, {Name: "share", Type: Float}}, Header: true}

type sample struct {
	Word  string   `json:"word" parquet:"word,optional"`
	Count int64    `json:"count" parquet:"count,optional"`
	Share *float64 `json:"share" parquet:"share,optional"`
}

func (s sample) addTo(rows *Rows) {
	rows.String(s.Word)
	rows.Int(s.Count)
	if s.Share == nil {
		rows.Null()
	} else {
		rows.Float(*s.Share)
	}
	rows.EndRow()
}

// readSamples reads one file back with code that is not ours.
func readSamples(t *testing.T, e encoding, data []byte) (samples []sample) {
	t.Helper()
	var reader io.Reader = bytes.NewReader(data)
	var err error
	switch e.compression {
	case gzipExtension:
		reader, err = gzip.NewReader(reader)
	case zstdExtension:
		reader, err = zstd.NewReader(reader, zstd.WithDecoderConcurrency(1))
	}
	must(t, err)
	switch e.format {
	case Parquet:
		samples, err = parquet.Read[sample](bytes.NewReader(data), int64(len(data)))
		must(t, err)
	case JSONLines:
		for decoder := json.NewDecoder(reader); decoder.More(); {
			samples = append(samples, sample{})
			must(t, decoder.Decode(&samples[len(samples)-1]))
		}
	default:
		table := csv.NewReader(reader)
		if e.format == TSV {
			table.Comma, table.LazyQuotes = '\t', true
		}
		records, err := table.ReadAll()
		must(t, err)
		for _, record := range records[1:] {
			s := sample{Word: record[0]}
			must(t, json.Unmarshal([]byte(record[1]), &s.Count))
			if record[2] != "" {
				must(t, json.Unmarshal([]byte(record[2]), &s.Share))
			}
			samples = append(samples, s)
		}
	}
	return samples
}

func TestAnyPiecesOnAnyRanksReadBackInOrder(t *testing.T) {
	anySample := rapid.Custom(func(t *rapid.T) sample {
		return sample{
			Word:  rapid.StringOf(rapid.RuneFrom([]rune("ab é,\"\t\n\\=\x00\u2028😀"))).Draw(t, "word"),
			Count: rapid.Int64().Draw(t, "count"),
			Share: rapid.Ptr(rapid.Float64(), true).Draw(t, "share"),
		}
	})
	rapid.Check(t, func(r *rapid.T) {
		root := t.TempDir()
		job := testJob{ranks: rapid.IntRange(1, 5).Draw(r, "ranks"), schema: sampleSchema, options: Options{
			Path:     rapid.SampledFrom([]string{"", root + "/file", root + "/"}).Draw(r, "path"),
			Format:   rapid.SampledFrom([]string{"tsv", "csv", "jsonl", "parquet", "tsv.gz", "csv.zst", "jsonl.gz", "jsonl.zst"}).Draw(r, "format"),
			RawCells: true, WholeParts: rapid.Bool().Draw(r, "whole parts"),
		}}
		pieces := rapid.SliceOfN(rapid.SliceOf(anySample), 0, 8).Draw(r, "pieces")
		holders := rapid.SliceOfN(rapid.IntRange(0, job.ranks-1), len(pieces), len(pieces)).Draw(r, "holders")
		job.fill = func(rank int, d *Destination) (err error) {
			for i := len(pieces) - 1; i >= 0; i-- {
				if holders[i] == rank {
					rows := d.Piece(i/3, int64(i))
					rows.blockSize = 100
					for _, s := range pieces[i] {
						s.addTo(rows)
					}
					err = errors.Join(err, rows.Close())
				}
			}
			return err
		}
		count, stdout, err := job.run(t)
		must(t, err)
		e, _ := chooseEncoding(job.options)
		var want, got []sample
		for _, piece := range pieces {
			want = append(want, piece...)
		}
		if job.options.Path == "" {
			got = append(got, readSamples(t, e, stdout)...)
		}
		paths, _ := filepath.Glob(root + "/[fp]*")
		for _, path := range paths {
			data, err := os.ReadFile(path)
			must(t, err)
			got = append(got, readSamples(t, e, data)...)
		}
		if diff := cmp.Diff(want, got); diff != "" || count != int64(len(want)) {
			r.Fatalf("counted %d rows of %d (-want +got):\n%s", count, len(want), diff)
		}
	})
}

func TestParquetDrainsEachRowGroup(t *testing.T) {
	const count = 200_000
	stdout := testJob{options: Options{Format: Parquet}, schema: sampleSchema, fill: func(_ int, d *Destination) error {
		rows := d.Piece(0, 0)
		for i := range int64(count) {
			sample{"word", i, nil}.addTo(rows)
		}
		if len(rows.piece.Groups) < 2 {
			t.Errorf("only %d row groups left memory before Close", len(rows.piece.Groups))
		}
		return rows.Close()
	}}.mustRun(t)
	got := readSamples(t, encoding{format: Parquet}, []byte(stdout))
	if len(got) != count || got[count-1] != (sample{"word", count - 1, nil}) {
		t.Errorf("read %d rows, the last %v", len(got), got[len(got)-1])
	}
}

func TestOddRows(t *testing.T) {
	for _, c := range []struct {
		format  string
		columns []Column
		add     func(*Rows)
		want    string
	}{
		{CSV, []Column{{Name: "=a", Type: Text}}, (*Rows).Null, "'=a\n\"\"\n"},
		{TSV, []Column{{Name: "a", Type: Text}}, (*Rows).Null, "\n"},
		{TSV, nil, func(r *Rows) { r.Float(math.NaN()); r.Float(math.Inf(-1)) }, "nan\t-inf\n"},
		{JSONLines, []Column{{Name: "a", Type: Float}, {Name: "A", Type: Text}, {Name: "", Type: Text}}, func(r *Rows) { r.Float(math.Inf(1)); r.String("\xff"); r.Null() },
			`{"a":null,"A_2":"\ufffd","column3":null}` + "\n"},
	} {
		got := testJob{options: Options{Format: c.format}, schema: Schema{Columns: c.columns}, fill: func(_ int, d *Destination) error {
			rows := d.Piece(0, 0)
			c.add(rows)
			rows.EndRow()
			return rows.Close()
		}}.mustRun(t)
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestRowsThatDoNotFitTheSchema(t *testing.T) {
	for _, format := range []string{JSONLines, Parquet} {
		for _, cells := range []int{0, 4} {
			_, _, err := testJob{options: Options{Format: format}, schema: sampleSchema, fill: func(_ int, d *Destination) error {
				rows := d.Piece(0, 0)
				for range cells {
					rows.Int(1)
				}
				rows.EndRow()
				return rows.Close()
			}}.run(t)
			expectError(t, err, fault.Plain, "cells, but the result has 3 columns")
		}
	}
}

type discardingSpool struct{ Spool }

func (discardingSpool) Write(data []byte) (int, error) { return len(data), nil }

func discardedRows(t testing.TB, format string) *Rows {
	t.Helper()
	d, err := Open(t.Context(), cluster.Alone(), Options{Format: format}, func() Spool { return discardingSpool{} })
	must(t, err)
	must(t, d.Begin(sampleSchema))
	return d.Piece(0, 0)
}

func TestCellsAllocateNothing(t *testing.T) {
	row := sample{strings.Repeat("a\"", 8), 12345, new(0.25)}
	for _, format := range []string{TSV, CSV, JSONLines, Parquet} {
		rows := discardedRows(t, format)
		if allocations := testing.AllocsPerRun(10_000, func() { row.addTo(rows) }); allocations > 0 {
			t.Errorf("%s allocates %v times a row", format, allocations)
		}
	}
}

func BenchmarkRows(b *testing.B) {
	for _, format := range []string{TSV, CSV, JSONLines, Parquet, "tsv.gz", "tsv.zst"} {
		b.Run(format, func(b *testing.B) {
			rows := discardedRows(b, format)
			for count := int64(0); b.Loop(); count++ {
				sample{"dictionary", count % 1000, nil}.addTo(rows)
			}
		})
	}
}
