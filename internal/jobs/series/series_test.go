package series

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func TestAgreesWithAStableSort(t *testing.T) {
	type row struct {
		key, line string
		rank      int // 0 is an empty cell
	}
	random := rand.New(rand.NewPCG(1, 1))
	for name, write := range map[string]func(rank int) string{
		"numbers": func(rank int) string {
			return fmt.Sprintf([]string{"%g", "%.3f", "%e"}[random.IntN(3)], float64(rank-20)/4)
		},
		"times": func(rank int) string {
			when := time.Unix(int64(rank)*100_000+1e9, 0).In(time.FixedZone("", 3600*random.IntN(9)))
			return []string{when.Format(time.RFC3339), when.UTC().Format("01/02/2006 03:04:05 PM"), fmt.Sprint(when.Unix())}[random.IntN(3)]
		},
		"texts": func(rank int) string { return strings.Repeat("é", rank) },
	} {
		for _, direction := range []int{1, -1} {
			rows, input := make([]row, 1500), "n\tk\tt\n"
			for i := range rows {
				r, cell := row{key: strings.Repeat("k", random.IntN(2)*random.IntN(12)), rank: random.IntN(40)}, ""
				if r.rank > 0 {
					cell = write(r.rank)
				}
				r.line = fmt.Sprintf(" %d\t%s\t%s\n", i, r.key, cell)
				rows[i], input = r, input+fmt.Sprintf(" %d\t %s\t%s \n", i, r.key, cell)
			}
			slices.SortStableFunc(rows, func(a, b row) int {
				return cmp.Or(cmp.Compare(a.key, b.key), min(b.rank, 1)-min(a.rank, 1), direction*(a.rank-b.rank))
			})
			want := "n\tk\tt\n"
			for _, r := range rows {
				want += r.line
			}
			job := Program{Keys: []string{"k"}, Order: "t", Descending: direction < 0}
			if mapreducetest.Run(t, job, mapreducetest.File(t, input)) != want {
				t.Errorf("%s in direction %d are in the wrong order", name, direction)
			}
		}
	}
}
