package input_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	parquetgo "github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
)

// readAll opens a folder's table on some ranks, and returns what the last of
// them reads: the header, then each row with its line.
func readAll(folder string, ranks int, listing input.Options, options format.Options) (rows []string, err error) {
	plan, err := input.List(context.Background(), []string{folder}, listing)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	for _, comm := range cluster.InProcess(ranks) {
		group.Go(func() error {
			return comm.Run(context.Background(), cluster.Supervision{Report: func(*cluster.Failure) {}}, func(ctx context.Context) error {
				budget := memory.NewBudget(64 << 20)
				d, err := input.OpenTable(ctx, input.Rank{Comm: comm, Threads: 2, Budget: budget}, plan, options)
				if err != nil || comm.Rank() < ranks-1 {
					return err
				}
				rows = append(rows, strings.Join(d.Columns, "|"))
				reader := d.NewReader(budget, nil, nil)
				defer reader.Close()
				for split := 0; split < plan.Splits() && err == nil; split++ {
					err = reader.Read(split, func(row *record.Row) error {
						text := fmt.Sprint(row.Line)
						for i := range row.Len() {
							text += "|" + string(row.Cell(i))
						}
						rows = append(rows, text)
						return nil
					})
				}
				return err
			})
		})
	}
	err = group.Wait()
	return rows, err
}

func folderWith(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestQuotedLineEndsAtAnySplitSize(t *testing.T) {
	cell := rapid.StringMatching(`(a|é|,|"|\n|\n7,x\n){0,6}`)
	rapid.Check(t, func(r *rapid.T) {
		var text strings.Builder
		text.WriteString(strings.Repeat("# a \"comment\n", rapid.IntRange(0, 3).Draw(r, "comments")) + "k,v\n")
		want, writer := []string{"k|v"}, csv.NewWriter(&text)
		writer.UseCRLF = rapid.Bool().Draw(r, "crlf")
		for i, value := range rapid.SliceOfN(cell, 1, 30).Draw(r, "cells") {
			line := strings.Count(text.String(), "\n") + 1
			_ = writer.Write([]string{fmt.Sprint(i), value})
			if writer.Flush(); writer.UseCRLF {
				value = strings.ReplaceAll(value, "\n", "\r\n")
			}
			want = append(want, fmt.Sprintf("%d|%d|%s", line, i, value))
		}
		content := text.String()
		if rapid.Bool().Draw(r, "utf-16") {
			content, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		}
		got, err := readAll(folderWith(t, map[string]string{"t.csv": content}), rapid.IntRange(1, 3).Draw(r, "ranks"),
			input.Options{SplitSize: rapid.Int64Range(5, 100).Draw(r, "split")}, format.Options{Need: []string{"k"}})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			r.Fatalf("%q: %v %s", text.String(), err, diff)
		}
	})
}

func TestFilesOfEveryFormatLineUpByName(t *testing.T) {
	var packed, columnar, archive bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte("V;K\n2;b\n"))
	_ = packer.Close()
	_ = parquetgo.Write(&columnar, []struct{ V, K int }{{5, 50}, {6, 60}}, parquetgo.MaxRowsPerRowGroup(1))
	zipper := zip.NewWriter(&archive)
	for i, content := range []string{"k\tv\nx\t7\n", "v,k\n8,y\n"} {
		member, _ := zipper.Create(fmt.Sprint(i, ".csv"))
		_, _ = member.Write([]byte(content))
	}
	_ = zipper.Close()
	folder := folderWith(t, map[string]string{
		"1.csv": "k,v\na,1\n", "2.csv.gz": packed.String(), "3.csv": "", "5.parquet": columnar.String(), "6.zip": archive.String(),
		"4.jsonl": `{"v":3,"k":"c\n"}` + "\r\n\n" + `{"k":null,"w":[1, 2]}`,
	})
	once := []string{"2|a|1|", "2|b|2|", "1|c\n|3|", "3|||[1, 2]", "1|50|5|", "2|60|6|", "2|x|7|", "2|y|8|"}
	for _, size := range []int64{0, 7, 100} {
		got, err := readAll(folder, 3, input.Options{SplitSize: size, Copies: 2}, format.Options{Need: []string{"k", "v"}})
		if diff := cmp.Diff(append(append([]string{"k|v|w"}, once...), once...), got); err != nil || diff != "" {
			t.Errorf("splits of %d: %v %s", size, err, diff)
		}
	}
}

func TestJSONFieldsFarDownAndInsideObjects(t *testing.T) {
	folder := folderWith(t, map[string]string{"t": strings.Repeat(`{"k":"`+strings.Repeat("x", 999)+`"}`+"\n", 300) + `{"meta":{"id":7},"k":"z"}`})
	got, err := readAll(folder, 2, input.Options{}, format.Options{Need: []string{"k", "meta.id"}, Only: true})
	if err != nil || got[0] != "k|meta|meta.id" || got[301] != "301|z||7" {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for content, want := range map[string]string{
		"x,v\n1,2\n":                    `b: there is no column "k"; the columns are "x", "v"`,
		"k,v\n\"\n\n\",1\nb,2\nc,3,4\n": "b:6: the row has 3 cells",
		"k,v\na,1\n\"b,2\nc,3\nd,4\n":   "b:3: a quoted cell is never closed",
		`{"k":1}` + "\n{\"k\":\n":       "b:2: the line ends inside a JSON record",
		"[\n {\"k\": 1}, 2]":            "b, record 2: the record is not a JSON object",
	} {
		_, err := readAll(folderWith(t, map[string]string{"a": "k,v\n", "b": content}), 2, input.Options{SplitSize: 6}, format.Options{Need: []string{"k"}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

// Table jobs and word jobs must take a file for the same thing, and a path for the same values.
func TestTablesAndDocumentsAgree(t *testing.T) {
	const (
		first  = `{"id": "a", "turns": [{"say": "x"}, {}, {"Say": "y"}]}`
		second = `{"id": "b", "turns": {"say": "z"}}`
		lines  = first + "\n" + second + "\n"
		array  = "[" + first + "," + second + "]"
	)
	indented := strings.NewReplacer(`{"id"`, "{\n \"id\"").Replace(lines)
	for _, c := range []struct{ name, stored string }{
		{"f.jsonl", lines}, {"f.ldjson", lines}, {"f.json", lines}, {"f", lines}, {"f.csv", lines},
		{"f.json", array}, {"f.jsonl", array}, {"f", array}, {"f.json", indented}, {"f", indented},
	} {
		for _, size := range []int64{0, 9} {
			folder := folderWith(t, map[string]string{c.name: c.stored, "settings.json": "{\n \"version\": 1\n}"})
			seen, err := readArgument(t, folder, input.Options{Field: "turns.say", IDField: "id", SplitSize: size})
			if diff := cmp.Diff([]string{"a|x\ny\n", "b|z"}, seen.documents); err != nil || diff != "" {
				t.Errorf("the documents of %s, %q: %v %s", c.name, c.stored, err, diff)
			}
			options := format.Options{Need: []string{"id", "turns.say"}, Only: true}
			rows, err := readAll(folder, 2, input.Options{SplitSize: size}, options)
			if diff := cmp.Diff([]string{"id|turns|turns.say", `1|a||["x","y"]`, "2|b||z"}, rows); err != nil || diff != "" {
				t.Errorf("the rows of %s, %q: %v %s", c.name, c.stored, err, diff)
			}
		}
	}
}
