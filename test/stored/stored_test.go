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
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/engine/checkpoint"
	"github.com/rankfold/rankfold/internal/harness"
)

var add = flag.Bool("add", false, "store the checkpoints and answers that are missing")

// jobs are command lines. Files that they write count as their answer if their paths start with "out".
var jobs = map[string]string{
	"count":              "count corpus --sort count",
	"count-documents":    "count corpus --documents",
	"count-by-document":  "count corpus --by-document",
	"count-ngram":        "count corpus --ngram 2",
	"count-rates":        "count corpus --per-million --top 5",
	"count-dispersion":   "count corpus --dispersion --max-documents 95%",
	"count-tfidf":        "count corpus --by-document --tfidf",
	"count-matrix":       "count corpus --by-document -o out.mtx",
	"count-tfidf-matrix": "count corpus --by-document --tfidf --max-documents 95% -o out.mtx",
	"count-groups":       "count corpus --group-field file --top 2",
	"count-group-rates":  "count corpus --group-field file --documents --per-million --top 2",
	"count-lengths":      "count corpus --ngram 1-2 --context phrase --documents --sort count",
	"count-pruned":       "count pages.jsonl --ngram 3 --top 3",
	"cooccur-matrix":     "cooccur corpus --max-vocab 5 --measure npmi -o out.mtx",
	"cooccur-top":        "cooccur corpus --measure g2 --top 1 --with-count",
	"compare-page":       "compare corpus --top 3 --html page.html",
	"attribute-text":     "attribute --train corpus rain.csv corpus/bo/1.txt --strangeness",
	"dedup-clean":        "dedup corpus corpus/bo/1.txt --clean out/",
	"overlap-clean":      "overlap --against corpus/ann/1.txt corpus --clean out/",
	"cooccur-node":       "cooccur corpus --node a,the --measure logdice --top 5 --with-count",
	"count-language":     "count corpus --language fr --stopwords en --stem",
	"cooccur-pairs":      "cooccur corpus --method pairs --measure relative",
	"cooccur-stripes":    "cooccur corpus --method stripes --weight harmonic --measure pmi",
	"compare":            "compare corpus",
	"compare-ngram":      "compare corpus --ngram 2",
	"compare-phrases":    "compare corpus --word t*,*-*",
	"attribute":          "attribute --train corpus --leave-one-out",
	"summary":            "summary corpus --group-field file",
	"find":               "find corpus --phrase the --phrase w* --group-field file",
	"find-by-document":   "find pages.jsonl --phrase a1* --by-document",
	"find-lines":         "find pages.jsonl --phrase a1* --lines --sample 3",
	"dedup":              "dedup pages.jsonl",
	"dedup-near":         "dedup pages.jsonl --near --id-field id",
	"merge":              "merge results --top 5",
	"overlap":            "overlap --against pages.jsonl pages.jsonl corpus --ngram 12",
	"stats":              "stats rain.csv --key town --value rain",
	"series":             "series rain.csv --key town --order day",
	"join":               "join rain.csv towns.csv --on town --type full",
	"join-broadcast":     "join rain.csv towns.csv --on town --strategy broadcast",
	"sum":                "sum sqrt(i) --to 1000",
	"stream":             "stream -input rain.csv -output out/ -mapper cat -reducer cat",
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
	files, _ := filepath.Glob(filepath.Join(folder, "out*"))
	for _, top := range files {
		check(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			result.Stdout += string(content)
			return err
		}))
	}
	return result
}

func TestStoredCheckpointsResume(t *testing.T) {
	for job := range jobs {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			current, answer := fmt.Sprintf("testdata/format-%d/%s", checkpoint.FormatVersion, job), "testdata/answers/"+job+".txt"
			if *add {
				addMissing(t, job, current, answer)
			}
			want, err := os.ReadFile(answer)
			if err != nil || !disk.Exists(current) {
				t.Fatalf("%s or %s is missing; run go test ./test/stored -add", current, answer)
			}
			formats, err := filepath.Glob("testdata/format-*/" + job)
			check(t, err)
			for _, stored := range formats {
				if log := resume(t, job, stored, nil, string(want)); !strings.Contains(log, "resuming") {
					t.Errorf("%s was not used\n%s", stored, log)
				}
				// A stage's records are read only if the stage after it is missing.
				if stages := filesByStage(t, stored); len(stages) > 1 {
					for _, files := range stages {
						resume(t, job, stored, files, string(want))
					}
				}
			}
		})
	}
}

func addMissing(t *testing.T, job, saved, answer string) {
	if !disk.Exists(answer) {
		fresh := run(t, inputs(t), job)
		if fresh.Status != 0 {
			t.Fatal(fresh.Stderr)
		}
		check(t, os.WriteFile(answer, []byte(fresh.Stdout), 0o666))
	}
	if !disk.Exists(saved) {
		folder := inputs(t)
		run(t, folder, job, "--checkpoint", "saved", "--report", "/dev/full") // fails at the very end
		check(t, os.CopyFS(saved, os.DirFS(filepath.Join(folder, "saved"))))
	}
}

var stageOf = regexp.MustCompile(`-stage\d+-`)

func filesByStage(t *testing.T, saved string) map[string][]string {
	entries, err := os.ReadDir(saved)
	check(t, err)
	files := map[string][]string{}
	for _, entry := range entries {
		if stage := stageOf.FindString(entry.Name()); stage != "" {
			files[stage] = append(files[stage], entry.Name())
		}
	}
	return files
}

// resume finishes a copy of a checkpoint that has lost some files, and returns the log.
func resume(t *testing.T, job, stored string, lost []string, want string) string {
	folder := inputs(t)
	check(t, os.CopyFS(filepath.Join(folder, "saved"), os.DirFS(stored)))
	for _, name := range lost {
		check(t, os.Remove(filepath.Join(folder, "saved", name)))
	}
	got := run(t, folder, job, "--checkpoint", "saved")
	if got.Status != 0 || got.Stdout != want || strings.Contains(got.Stderr, "damaged") {
		t.Errorf("%s without %v: exit status %d, with %q in place of %q\n%s", stored, lost, got.Status, got.Stdout, want, got.Stderr)
	}
	return got.Stderr
}
