package source

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/input/list"
)

func planOfSmallFiles(t *testing.T, options Options, numbers []int) *Plan {
	plan := &Plan{Options: options}
	for _, number := range numbers {
		file := File{Path: fmt.Sprintf("in/%06d", number), Status: list.Status{Size: 20_000}}
		plan.Listed, plan.Size = list.Concat(plan.Listed, list.Of(file)), plan.Size+file.Size
	}
	if err := plan.split(t.Context(), Text{}); err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestSplitsFollowTheThreads(t *testing.T) {
	for threads, want := range map[int]int64{0: 1024, 2: 1024, 1024: 16_384} {
		plan := &Plan{Options: Options{Threads: threads}, Size: 16 << 30}
		if got := plan.Size / plan.sizes().Piece; got != want {
			t.Errorf("%d threads get %d splits, want %d", threads, got, want)
		}
	}
}

func TestARemovedFileMovesOnlyItsNeighbours(t *testing.T) {
	numbers := make([]int, 5000)
	for i := range numbers {
		numbers[i] = i
	}
	before := planOfSmallFiles(t, Options{Threads: 2}, numbers)
	after := planOfSmallFiles(t, Options{Threads: 2, Sizes: before.Sizes[0]}, slices.Delete(numbers, 100, 101))
	starts := map[string]int{}
	for _, extent := range before.Extents {
		starts[before.File(extent.First).Path] = extent.Count
	}
	moved := 0
	for _, extent := range after.Extents {
		if starts[after.File(extent.First).Path] != extent.Count {
			moved++
		}
	}
	if moved == 0 || moved > 20 {
		t.Errorf("%d of %d splits have other files", moved, len(after.Extents))
	}
}

func TestFilesKeepTheirNumbersInOrder(t *testing.T) {
	before := planOfSmallFiles(t, Options{}, []int{10, 20, 20, 30, 40})
	before.Number(strings.NewReader(""))
	var inventory strings.Builder
	if err := before.WriteInventory(&inventory); err != nil {
		t.Fatal(err)
	}
	after := planOfSmallFiles(t, Options{}, []int{5, 20, 20, 25, 26, 40, 30})
	changes := after.Number(strings.NewReader("damage\n" + inventory.String()))
	var got []int64
	for _, file := range after.Files() {
		got = append(got, file.Number)
	}
	const gap = numberGap
	want := []int64{1, 2 * gap, 3 * gap, 3*gap + 1, 3*gap + 2, 5 * gap, 6 * gap}
	if !slices.Equal(got, want) || changes.Removed.String() != "in/000010" || changes.Added.Count != 3 {
		t.Errorf("got %v and %+v, want %v", got, changes, want)
	}
}

func TestParquetInBulkGetsLargePieces(t *testing.T) {
	for _, c := range []struct {
		extension      string
		files, threads int
		want           int64
	}{
		{".parquet", 8, 16, 32 << 20},
		{".parquet", 8, 0, 2 << 20},  // the splits of release 1.0.0
		{".parquet", 2, 16, 2 << 20}, // a file may be one row group
		{".jsonl", 8, 16, 2 << 20},
	} {
		plan := &Plan{Options: Options{Threads: c.threads, ParquetInBulk: true}, Size: 2 << 30}
		for number := range c.files {
			file := File{Path: fmt.Sprint(number, c.extension), Status: list.Status{Size: plan.Size / int64(c.files)}}
			plan.Listed = list.Concat(plan.Listed, list.Of(file))
		}
		if got := plan.sizes().Piece; got>>20 != c.want>>20 {
			t.Errorf("%+v: the pieces have %d bytes", c, got)
		}
	}
}
