package output

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
)

// Three parts on four ranks: ranks 0 and 1 share a host, and so do 2 and 3.
func partsOnTwoHosts() []inventory {
	return []inventory{
		{Shared: true, Pieces: []pieceInfo{{Part: 0, Size: 1}}},
		{Shared: true, Pieces: []pieceInfo{{Part: 1, Order: 2, Size: 2}}},
		{Pieces: []pieceInfo{{Part: 0, Order: 1, Size: 2*longestChunk + 1}, {Part: 1, Order: 1, Size: 4}}},
		{Pieces: []pieceInfo{{Part: 1, Order: 3, Size: 8}}},
	}
}

func TestHostsThatDoNotShareTheFolder(t *testing.T) {
	part0, part1 := "0"+strings.Repeat("2", 2*longestChunk+1), "2222"+"11"+"33333333"
	for name, c := range map[string]struct {
		leaders       []int
		first, second tree
	}{
		"all goes through rank 0": {nil, tree{"part-00000": part0, "part-00001": part1, "part-00002": ""}, tree{}},
		"parts stay local":        {[]int{0, 0, 2, 2}, tree{"part-00000": part0, "part-00002": ""}, tree{"part-00001": part1}},
	} {
		t.Run(name, func(t *testing.T) {
			inventories, folders := partsOnTwoHosts(), []string{t.TempDir(), t.TempDir()}
			e := &encoder{encoding: encoding{format: TSV}, schema: Schema{Parts: 3}}
			plan, err := newPlan(target{Kind: folder}, e, inventories)
			must(t, err)
			assignments := plan.assign(c.leaders)
			comms := cluster.InProcess(len(inventories))
			must(t, parallel.Each(t.Context(), len(comms), len(comms), func(ctx context.Context, _, rank int) error {
				var pieces []*piece
				for _, info := range inventories[rank].Pieces {
					spool := &memorySpool{open: new(atomic.Int64)}
					spool.WriteString(strings.Repeat("0123"[rank:rank+1], int(info.Size)))
					pieces = append(pieces, &piece{pieceInfo: info, spool: spool})
				}
				staged := &staging{folder: folders[rank/2]}
				return staged.write(ctx, comms[rank], 2, pieces, assignments[rank])
			}))
			c.first.expectAt(t, folders[0])
			c.second.expectAt(t, folders[1])
		})
	}
}

func TestOneOfTheHostsThatShareAFolderKeepsIt(t *testing.T) {
	shared := target{Kind: folder, Path: t.TempDir()}
	shared.Staging = shared.stagingPath("token")
	first, second := newStaging(shared, false), newStaging(shared, false)
	must(t, first.create())
	must(t, os.WriteFile(first.folder+"/part-00000", nil, 0o666))
	must(t, second.create())
	if diff := cmp.Diff([]bool{true, false}, []bool{first.publisher, second.publisher}); diff != "" {
		t.Error(diff)
	}
	must(t, first.publish())
	first.remove()
	tree{"part-00000": "", "_SUCCESS": ""}.expectAt(t, shared.Path)
}

func TestASecondJobLeavesTheFirstAlone(t *testing.T) {
	root := t.TempDir()
	options := Options{Path: root + "/out/", WholeParts: true}
	_, _, err := testJob{options: options, fill: func(rank int, d *Destination) error {
		_, _, err := testJob{options: options, fill: func(int, *Destination) error { return errors.New("stopped") }}.run(t)
		expectError(t, err, fault.Plain, "stopped")
		return oneRowEach(rank, d)
	}}.run(t)
	must(t, err)
	tree{"out/part-00000": "0\n", "out/_SUCCESS": ""}.expectAt(t, root)
}
