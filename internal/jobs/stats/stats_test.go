package stats

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func TestAgreesWithRationalArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var input strings.Builder
	input.WriteString("k,v\n")
	values := map[string][]*big.Rat{}
	for i := range 6000 {
		key := strings.Repeat("a\x00é\x01"[:random.IntN(3)], random.IntN(6)) + strings.Repeat("é", random.IntN(5))
		if i > 1500 && random.IntN(2) == 0 { // more keys than a small cache holds, of every length
			key = strings.Repeat("x", random.IntN(1+random.IntN(longestName+20))) + fmt.Sprint(random.IntN(100))
		}
		text := fmt.Sprintf("%.*f", random.IntN(1+random.IntN(12)), math.Pow10(random.IntN(1+random.IntN(12)))*random.NormFloat64())
		if random.IntN(20) == 0 {
			text = fmt.Sprintf("%.*e", random.IntN(50), random.NormFloat64()*[]float64{1e-200, 1e-20, 1, 1e25}[random.IntN(4)])
		}
		value, _ := new(big.Rat).SetString(text)
		values[key] = append(values[key], value)
		fmt.Fprintf(&input, []string{"%s,%s\n", " %s ,\t%s\n"}[random.IntN(10)/9], key, text)
	}
	want := []byte("k\tcount\tsum\tmean\tmin\tmax\n")
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all, sum := values[key], new(big.Rat)
		for _, value := range all {
			sum.Add(sum, value)
		}
		want = fmt.Appendf(want, "%s\t%d", key, len(all))
		mean := new(big.Rat).Quo(sum, big.NewRat(int64(len(all)), 1))
		for _, figure := range []*big.Rat{sum, mean, slices.MinFunc(all, (*big.Rat).Cmp), slices.MaxFunc(all, (*big.Rat).Cmp)} {
			nearest, _ := figure.Float64()
			want = output.AppendFloat(append(want, '\t'), nearest)
		}
		want = append(want, '\n')
	}
	// The file starts with text that a NUL would otherwise mark as binary.
	text := strings.Replace(input.String(), "\n", strings.Repeat("\n", 10_000), 1)
	got := mapreducetest.Run(t, Program{Keys: []string{"k"}, Value: "v"}, mapreducetest.File(t, text))
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Error(diff)
	}
}

func TestTheCacheRestsAmongTooManyKeysAndThenTriesAgain(t *testing.T) {
	c := &cache{room: 64}
	for key := 0; !c.isOutgrown(); key++ {
		if at := c.find(fmt.Append(nil, key), new(guess)); at >= 0 {
			c.entries[at].add(1)
		}
	}
	var rows int64
	c.drain(func(_ []byte, total summary) { rows += total.count })
	if rows != 64 || c.isOutgrown() || c.takes(restRows-1) || !c.takes(1) {
		t.Errorf("it held %d rows, and rests for %d more", rows, c.resting)
	}
}
