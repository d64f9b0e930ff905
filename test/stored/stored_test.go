// Package stored resumes checkpoints that released versions wrote. Those in
// testdata are never written again: a new format gets a new folder. The answers
// beside them are those of the release that first had the job.
package stored

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/internal/harness"
)

var add = flag.Bool("add", false, "store the checkpoints that the current format lacks")

var jobs = map[string]string{
	"count":             "count corpus --sort count",
	"count-documents":   "count corpus --documents",
	"count-by-document": "count corpus --by-document",
	"count-ngram":       "count corpus --ngram 2",
	"count-rates":       "count corpus --per-million --top 5",
	"count-dispersion":  "count corpus --dispersion --max-documents 95%",
	"count-tfidf":       "count corpus --by-document --tfidf",
	"cooccur-node":      "cooccur corpus --node the,a --measure logdice --top 5 --with-count",
	"count-language":    "count corpus --language fr --stopwords en --stem",
	"cooccur-pairs":     "cooccur corpus --method pairs --measure relative",
	"cooccur-stripes":   "cooccur corpus --method stripes --weight harmonic --measure pmi",
	"compare":           "compare corpus",
	"compare-ngram":     "compare corpus --ngram 2",
	"compare-phrases":   "compare corpus --word t*,*-*",
	"attribute":         "attribute --train corpus --leave-one-out",
	"summary":           "summary corpus --group-field file",
	"find":              "find corpus --phrase the --phrase w* --group-field file",
	"find-by-document":  "find pages.jsonl --phrase a1* --by-document",
	"find-lines":        "find pages.jsonl --phrase a1* --lines --sample 3",
	"dedup":             "dedup pages.jsonl",
	"dedup-near":        "dedup pages.jsonl --near --id-field id",
	"merge":             "merge results --top 5",
	"overlap":           "overlap --against pages.jsonl pages.jsonl corpus --ngram 12",
	"stats":             "stats rain.csv --key town --value rain",
	"series":            "series rain.csv --key town --order day",
	"join":              "join rain.csv towns.csv --on town --type full",
	"join-broadcast":    "join rain.csv towns.csv --on town --strategy broadcast",
	"sum":               "sum sqrt(i) --to 1000",
	"stream":            "stream -input rain.csv -output out/ -mapper cat -reducer cat",
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inputs returns a copy of the inputs with the times that the checkpoints know.
func inputs(t *testing.T) string {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata/inputs")))
	check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Unix(1_700_000_000, 0))
	}))
	return folder
}

func run(t *testing.T, folder, job string, args ...string) harness.Result {
	result := harness.Command{Dir: folder, Args: slices.Concat(strings.Fields(jobs[job]), args)}.Run(t)
	part, _ := os.ReadFile(filepath.Join(folder, "out/part-00000"))
	result.Stdout += string(part)
	return result
}

func TestStoredCheckpointsResume(t *testing.T) {
	for job := range jobs {
		current := fmt.Sprintf("testdata/format-%d/%s", checkpoint.FormatVersion, job)
		if _, err := os.Stat(current); err != nil && *add {
			folder := inputs(t)
			run(t, folder, job, "--checkpoint", "saved", "--report", "/dev/full") // fails at the very end
			check(t, os.CopyFS(current, os.DirFS(filepath.Join(folder, "saved"))))
		} else if err != nil {
			t.Errorf("%v; run go test ./test/stored -add", err)
		}
		answer, err := os.ReadFile("testdata/answers/" + job + ".txt")
		check(t, err)
		want := string(answer)
		formats, err := filepath.Glob("testdata/format-*/" + job)
		check(t, err)
		for _, stored := range formats {
			folder := inputs(t)
			check(t, os.CopyFS(filepath.Join(folder, "saved"), os.DirFS(stored)))
			got := run(t, folder, job, "--checkpoint", "saved")
			resumed := strings.Contains(got.Stderr, "resuming") && !strings.Contains(got.Stderr, "damaged")
			if got.Status != 0 || got.Stdout != want || !resumed {
				t.Errorf("%s: exit status %d, with %q in place of %q\n%s", stored, got.Status, got.Stdout, want, got.Stderr)
			}
		}
	}
}
