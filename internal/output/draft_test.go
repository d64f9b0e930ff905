package output

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/base/parallel"
)

// writeLetters makes piece n of a result that is a's, then b's, and so on.
func writeLetters(d *Destination, n int) error {
	rows := d.Piece(0, int64(n))
	for range 20 * (n % 3) {
		rows.Raw(bytes.Repeat([]byte{'a' + byte(n)}, plainBlock+1), 1)
	}
	return rows.Close()
}

func TestPiecesThatGoToDiskEarly(t *testing.T) {
	want := "name\n"
	for n := range 9 {
		want += strings.Repeat(string(rune('a'+n)), 20*(n%3)*(plainBlock+1))
	}
	for name, c := range map[string]struct {
		byRank  [][]int
		threads int
	}{
		"in order":                {[][]int{{0, 1, 2, 3, 4, 5, 6, 7, 8}}, 1},
		"on several threads":      {[][]int{{0, 1, 2, 3, 4, 5, 6, 7, 8}}, 4},
		"before another rank's":   {[][]int{{0, 1, 2, 3, 4, 5}, {6, 7, 8}}, 2},
		"an earlier one is late":  {[][]int{{0, 2, 3, 4, 5, 6, 1, 7, 8}}, 1},
		"another rank's in a gap": {[][]int{{0, 1, 2, 5, 7, 8}, {3, 4, 6}}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			testJob{
				ranks: len(c.byRank), options: Options{Path: root + "/out"}, schema: Schema{Columns: []Column{{Name: "name"}}, Header: true},
				fill: func(rank int, d *Destination) error {
					err := parallel.Each(t.Context(), c.threads, len(c.byRank[rank]), func(_ context.Context, _, i int) error {
						return writeLetters(d, c.byRank[rank][i])
					})
					if rank == 0 && d.draftFor(0).file.Offset < draftThreshold && c.threads == 1 {
						t.Errorf("only %d bytes went early", d.draftFor(0).file.Offset)
					}
					return err
				},
			}.mustRun(t)
			got, err := os.ReadFile(root + "/out")
			if entries, _ := os.ReadDir(root); err != nil || string(got) != want || len(entries) != 1 {
				t.Errorf("got %d bytes, %v, beside %v; they differ from the %d wanted", len(got), err, entries, len(want))
			}
		})
	}
}

// A part is never copied if it starts with a piece in a draft, whatever its head.
func TestPartsGoStraightToDisk(t *testing.T) {
	root := t.TempDir()
	drafts := make([]fileID, 3)
	testJob{
		ranks:   3,
		options: Options{Path: root + "/out/", Format: CSV, WholeParts: true},
		schema:  Schema{Columns: []Column{{Name: "n"}}},
		fill: func(rank int, d *Destination) error {
			rows := d.Piece(rank%2, int64(rank))
			rows.Int(int64(rank))
			rows.EndRow()
			err := rows.Close()
			drafts[rank] = identify(rows.piece.draft.file.path())
			return errors.Join(err, d.Piece(2, int64(rank)).Close())
		},
	}.mustRun(t)
	tree{
		"out/part-00000.csv": "n\n0\n2\n", "out/part-00001.csv": "n\n1\n", "out/part-00002.csv": "n\n", "out/_SUCCESS": "",
	}.expectAt(t, root)
	if identify(root+"/out/part-00000.csv") != drafts[0] || identify(root+"/out/part-00001.csv") != drafts[1] {
		t.Error("a draft was copied")
	}
}
