package join

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

// row has a key of two cells, joined by a tab, and one more cell.
type row struct{ key, value string }

func save(t *testing.T, header string, rows []row) string {
	var text strings.Builder
	text.WriteString(header)
	for _, r := range rows {
		text.WriteString(r.key + "\t" + r.value + "\n")
	}
	return mapreducetest.File(t, text.String())
}

// joinPlainly returns the rows of a join in the left table's order.
func joinPlainly(joinType string, left, right []row) (result []row) {
	byKey, matched := map[string][]row{}, map[string]bool{}
	for _, r := range right {
		if !slices.Contains(strings.Split(r.key, "\t"), "") {
			byKey[r.key] = append(byKey[r.key], r)
		}
	}
	for _, l := range left {
		matched[l.key] = byKey[l.key] != nil
		switch {
		case joinType == "semi" || joinType == "anti":
			if matched[l.key] == (joinType == "semi") {
				result = append(result, l)
			}
		case matched[l.key]:
			for _, r := range byKey[l.key] {
				result = append(result, row{l.key, l.value + "\t" + r.value})
			}
		case joinType == "left" || joinType == "full":
			result = append(result, row{l.key, l.value + "\t"})
		}
	}
	for _, r := range right {
		if !matched[r.key] && (joinType == "right" || joinType == "full") {
			result = append(result, row{r.key, "\t" + r.value})
		}
	}
	return result
}

// skewedRows returns rows with small keys, and many with each of the given ones.
func skewedRows(random *rand.Rand, many map[string]int) (rows []row) {
	for range 300 {
		many[strings.Repeat("a", random.IntN(12))+"\t"+strings.Repeat("é", random.IntN(12))]++
	}
	for _, key := range slices.Sorted(maps.Keys(many)) {
		rows = append(rows, slices.Repeat([]row{{key: key}}, many[key])...)
	}
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for i := range rows {
		rows[i].value = fmt.Sprintf("%0140d", i)
	}
	return rows
}

func TestAgreesWithAPlainJoin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	left := skewedRows(random, map[string]int{"hot\tleft": 500, "hot\tright": 3, "hot\tlonely": 300, "\t": 300})
	right := skewedRows(random, map[string]int{"hot\tleft": 2, "hot\tright": 500, "hot\talone": 400, "\t": 400})
	leftFile, rightFile := save(t, "a\tb\tv\n", left), save(t, "x\ty\tv\n", right)
	for _, joinType := range []string{"inner", "left", "right", "full", "semi", "anti"} {
		for _, strategy := range []string{"shuffle", "broadcast"} {
			job := Program{LeftOn: []string{"a", "b"}, RightOn: []string{"x", "y"}, Type: joinType, Strategy: strategy}
			if job.Check() != nil {
				continue
			}
			t.Run(joinType+" by "+strategy, func(t *testing.T) {
				t.Parallel()
				rows := joinPlainly(joinType, left, right)
				if strategy == "shuffle" {
					slices.SortStableFunc(rows, func(a, b row) int { return strings.Compare(a.key, b.key) })
				}
				var want strings.Builder
				for _, r := range rows {
					want.WriteString(r.key + "\t" + r.value + "\n")
				}
				if _, got, _ := strings.Cut(mapreducetest.Run(t, job, leftFile, rightFile), "\n"); got != want.String() {
					t.Errorf("got %d rows, want %d or another order", strings.Count(got, "\n"), len(rows))
				}
			})
		}
	}
}

func TestAKeyThatIsHeavyOnBothSides(t *testing.T) {
	left := slices.Repeat([]row{{"k", strings.Repeat("l", mostLeftRows/2)}}, 3)
	right := slices.Repeat([]row{{"k", strings.Repeat("r", lightest)}}, 3)
	job := Program{LeftOn: []string{"k"}, RightOn: []string{"k"}, Type: "full", Strategy: "shuffle"}
	got := mapreducetest.Run(t, job, save(t, "k\tv\n", left), save(t, "k\tv\n", right))
	if got != "k\tv\tv_right\n"+strings.Repeat("k\t"+left[0].value+"\t"+right[0].value+"\n", 9) {
		t.Errorf("got %d rows", strings.Count(got, "\n")-1)
	}
}
