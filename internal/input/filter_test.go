package input_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

// Stats takes rows a batch at a time, so this has runs of all lengths pass and fail.
func TestWhereEqualsReadingOnlyTheRowsThatPass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all, passing := []byte("k,v,lang\n"), []byte("k,v,lang\n")
	for range 200 {
		lang := []string{"en", "fr"}[random.IntN(2)]
		for range random.IntN(1 << random.IntN(9)) {
			value := random.IntN(100)
			row := fmt.Sprintf("k%d,%d,%s\n", random.IntN(9), value, lang)
			all = append(all, row...)
			if lang == "en" && value > 1 {
				passing = append(passing, row...)
			}
		}
	}
	folder := folderWith(t, map[string]string{"all.csv": string(all), "passing.csv": string(passing)})
	run := func(command string, file string, flags ...string) string {
		return harness.Output(t, harness.Alone, append([]string{command, filepath.Join(folder, file)}, flags...)...)
	}
	want := run("stats", "passing.csv", "--key=k", "--value=v")
	for _, file := range []string{"all.csv", "all.jsonl", "all.parquet"} {
		if file != "all.csv" {
			run("join", "all.csv", filepath.Join(folder, "all.csv"), "--on=k", "--type=semi", "--strategy=broadcast",
				"--output="+filepath.Join(folder, file))
		}
		got := run("stats", file, "--key=k", "--value=v", "--where=lang=en", "--where=v>1", "--split-size=9K")
		if got != want {
			t.Errorf("%s gives\n%s\nand not\n%s", file, got, want)
		}
	}
}
