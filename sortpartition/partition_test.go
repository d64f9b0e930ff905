package sortpartition

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/cluster"
)

// partition returns the sorted keys of each slice, over all ranks.
func partition(t testingT, byRank [][]record, rule Rule, perBlock int) [][]string {
	store, slicesByRank := newStore(t, 1<<30), make([][]Runs, len(byRank))
	onRanks(len(byRank), func(comm *cluster.Comm) {
		records := byRank[comm.Rank()]
		own := Runs{writeRun(store, records[:len(records)/3], perBlock), writeRun(store, records[len(records)/3:], perBlock)}
		var err error
		if slicesByRank[comm.Rank()], _, err = Partition(context.Background(), comm, own, rule, comm.Size()); err != nil {
			panic(err)
		}
	})
	keys := make([][]string, len(byRank))
	for part := range keys {
		var all Runs
		for _, own := range slicesByRank {
			all = append(all, own[part]...)
		}
		keys[part] = keysOf(read(t, all, nil))
	}
	return keys
}

func drawRanks(t *rapid.T, keys *rapid.Generator[string]) (byRank [][]record, sorted []string) {
	for _, own := range rapid.SliceOfN(rapid.SliceOfN(keys, 0, 30), 1, 9).Draw(t, "keys") {
		var records []record
		for _, key := range own {
			records = append(records, record{key: key})
		}
		byRank, sorted = append(byRank, records), append(sorted, own...)
	}
	slices.Sort(sorted)
	return byRank, sorted
}

func TestFewRecordsAreCutExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		byRank, sorted := drawRanks(t, awkwardKeys)
		parts := partition(t, byRank, Rule{WithinKeys: true}, 4)
		if !slices.Equal(slices.Concat(parts...), sorted) {
			t.Fatalf("the slices are %q", parts)
		}
		for _, part := range parts {
			if spare := len(part) - len(sorted)/len(parts); spare < 0 || spare > 1 {
				t.Fatalf("the slices are uneven: %q", parts)
			}
		}
	})
}

var groupedKeys = rapid.StringMatching(`[ab\x7f][\x00-\x02][xy]?`)

func firstByte([]byte) int { return 1 }

func TestGroupsStayWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		byRank, sorted := drawRanks(t, groupedKeys)
		parts := partition(t, byRank, Rule{Group: firstByte, ByBytes: rapid.Bool().Draw(t, "byBytes")}, 3)
		if !slices.Equal(slices.Concat(parts...), sorted) {
			t.Fatalf("the slices are %q", parts)
		}
		home := map[byte]int{}
		for i, part := range parts {
			for _, key := range part {
				if at, seen := home[key[0]]; seen && at != i {
					t.Fatalf("group %c is divided: %q", key[0], parts)
				}
				home[key[0]] = i
			}
		}
	})
}

func TestEverySliceOfAGroupHasItsLeads(t *testing.T) {
	pick := func(keys []string, group byte, leading bool) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key[0] != group || (key[1] == 0) != leading })
	}
	rapid.Check(t, func(t *rapid.T) {
		byRank, sorted := drawRanks(t, groupedKeys)
		parts := partition(t, byRank, Rule{Group: firstByte, Leads: true, Threads: 2, Rough: rapid.Bool().Draw(t, "rough"), ByBytes: rapid.Bool().Draw(t, "byBytes")}, 3)
		for _, group := range []byte("ab\x7f") {
			leads, ordinary, holders := pick(sorted, group, true), pick(sorted, group, false), 0
			for _, part := range parts {
				ownLeads, own := pick(part, group, true), pick(part, group, false)
				if len(ownLeads)+len(own) == 0 {
					continue
				}
				if holders++; !slices.Equal(ownLeads, leads) || len(own) == 0 && (len(ordinary) > 0 || holders > 1) {
					t.Fatalf("group %c is cut wrongly: %q", group, parts)
				}
			}
			if !slices.Equal(pick(slices.Concat(parts...), group, false), ordinary) || holders == 0 && len(leads) > 0 {
				t.Fatalf("group %c has lost records: %q", group, parts)
			}
		}
	})
}

func TestSlicesAreEven(t *testing.T) {
	alphabets := []rune("aαаաאاअก")
	for name, test := range map[string]struct {
		rule Rule
		key  func(rank int, random *rand.Rand) string
	}{
		"an alphabet for each rank": {Rule{WithinKeys: true}, func(rank int, random *rand.Rand) string {
			return fmt.Sprintf("%c%d", alphabets[rank]+random.Int32N(20), random.IntN(1000))
		}},
		"half on one key": {Rule{WithinKeys: true}, func(_ int, random *rand.Rand) string {
			return fmt.Sprint(max(5000, random.IntN(10_000)))
		}},
		"one group with leads": {Rule{Group: firstByte, Leads: true}, func(_ int, random *rand.Rand) string {
			return fmt.Sprint("g", random.Int())
		}},
		"by bytes": {Rule{ByBytes: true}, func(rank int, random *rand.Rand) string {
			return fmt.Sprint(rank, random.Int(), strings.Repeat(".", 10*rank))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			byRank, random := make([][]record, len(alphabets)), rand.New(rand.NewPCG(3, 4))
			for rank := range byRank {
				for range 1000 * (rank + 1) {
					byRank[rank] = append(byRank[rank], record{key: test.key(rank, random)})
				}
			}
			var sizes []int
			for _, part := range partition(t, byRank, test.rule, 500) {
				if sizes = append(sizes, len(part)); test.rule.ByBytes {
					sizes[len(sizes)-1] = len(strings.Join(part, "..")) // two bytes of lengths each
				}
			}
			if slices.Max(sizes) > slices.Min(sizes)*103/100 {
				t.Errorf("the slices hold %v", sizes)
			}
		})
	}
}
