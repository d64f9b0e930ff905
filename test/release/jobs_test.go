package release

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/test/sample"
)

// jobs are command lines. $OUT is a folder for results.
var jobs = map[string]string{
	"count":             "count book.txt corpus page.html",
	"count-top":         "count book.txt --top 50 --stopwords stop.txt --format jsonl",
	"count-sorted":      "count book.txt book.txt.gz --sort count --min-count 3 --keep-case --format csv",
	"count-uax29":       "count book.txt --words uax29",
	"count-space":       "count book.txt --words space -o $OUT/words.csv",
	"count-regex":       "count book.txt --words regex:[a-k]+",
	"count-documents":   "count corpus book.txt --documents",
	"count-tar":         "count corpus.tar --by-document",
	"count-matrix":      "count corpus --by-document -o $OUT/matrix.mtx",
	"count-jsonl":       "count readings.jsonl --documents",
	"count-csv":         "count readings.csv --field text --by-document --id-field id",
	"count-parquet":     "count readings.parquet --field text --by-document",
	"ngram":             "count book.txt corpus --ngram 2",
	"ngram-line":        "count book.txt --ngram 3 --context line --min-count 2",
	"ngram-sentence":    "count book.txt corpus.tar --ngram 2 --context sentence --top 500",
	"ngram-paragraph":   "count readings.jsonl --ngram 4 --context paragraph --documents",
	"cooccur-pairs":     "cooccur book.txt --context line --window 2 --ordered --method pairs --measure relative",
	"cooccur-stripes":   "cooccur corpus --max-vocab 200 --method stripes --weight harmonic --measure pmi",
	"cooccur-matrix":    "cooccur readings.jsonl --context sentence --min-count 40 --measure ppmi -o $OUT/m.mtx",
	"cooccur-baskets":   "cooccur baskets.csv --baskets",
	"compare":           "compare corpus --top 0",
	"compare-records":   "compare readings.csv --field text --group-field party --min-documents 5",
	"attribute":         "attribute --train corpus book.txt page.html --evidence 3",
	"attribute-itself":  "attribute --train corpus --leave-one-out --features 100",
	"stats-csv":         "stats readings.csv --key sensor --value value",
	"stats-jsonl":       "stats readings.jsonl --key party --key sensor --value value --format jsonl",
	"stats-parquet":     "stats readings.parquet --key sensor --value value",
	"stats-gzip":        "stats readings.csv.gz readings.csv --key sensor --value id",
	"series-csv":        "series readings.csv --key sensor --order time --format csv",
	"series-parquet":    "series readings.parquet --key party --order value --desc --format jsonl",
	"join":              "join readings.csv sensors.csv --on sensor --type full",
	"join-anti":         "join readings.parquet sensors.csv --on sensor --type anti",
	"join-broadcast":    "join readings.jsonl sensors.csv --on sensor --type left --strategy broadcast",
	"sum":               "sum sqrt(i)/(i+1) --to 1e7",
	"stream":            "stream -input log.tsv -output $OUT/parts -numReduceTasks 3 -mapper cat -reducer cat",
	"stream-whole-file": "stream -input corpus/ann -output $OUT/parts -mapper cat -reducer uniq",
}

// job is a command line, and the folder of its inputs.
type job struct{ inputs, line string }

// run returns how the job ended, with the files that it wrote added to its standard output.
func (j job) run(t *testing.T, program string, ranks int, flags ...string) harness.Result {
	t.Helper()
	out := t.TempDir()
	args := strings.Fields(j.line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "$OUT", out)
	}
	result := harness.Command{Program: program, Ranks: ranks, Dir: j.inputs, Args: slices.Concat(args, flags)}.Run(t)
	result.Stdout += contentsOf(t, out)
	return result
}

// answer returns the result of a job that must succeed and write something.
func (j job) answer(t *testing.T, program string, ranks int) string {
	t.Helper()
	result := j.run(t, program, ranks)
	if result.Status != 0 || result.Stdout == "" {
		t.Fatalf("%s %s: exit status %d, %d bytes of result\n%s",
			program, j.line, result.Status, len(result.Stdout), result.Stderr)
	}
	return result.Stdout
}

func demandSame(t *testing.T, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	at := 0
	for at < min(len(gotLines), len(wantLines))-1 && gotLines[at] == wantLines[at] {
		at++
	}
	t.Errorf("line %d is %.200q; in 1.0.0 it is %.200q", at+1, gotLines[at], wantLines[at])
}

func TestJobsGiveTheReleasesBytes(t *testing.T) {
	old, today, inputs := released(t, "worker"), harness.Worker(t), sample.Write(t)
	for name, line := range jobs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := job{inputs, line}
			want := j.answer(t, old, harness.Alone)
			t.Run("alone", func(t *testing.T) { demandSame(t, j.answer(t, today, harness.Alone), want) })
			t.Run("ranks", func(t *testing.T) { demandSame(t, j.answer(t, today, 3), want) })
			t.Run("resumed", func(t *testing.T) { resumeCheckpoints(t, j, old, today, want) })
		})
	}
}

// resumeCheckpoints has today's program finish what the release saved: all of the
// work, and then only some splits of the first stage.
func resumeCheckpoints(t *testing.T, j job, old, today, want string) {
	whole, partial := filepath.Join(t.TempDir(), "whole"), filepath.Join(t.TempDir(), "partial")
	// A report that cannot be written fails the job at its very end.
	saving := j.run(t, old, harness.Alone,
		"--checkpoint", whole, "--checkpoint-every", "1ns", "--threads", "2", "--report", "/dev/full")
	if err := os.CopyFS(partial, os.DirFS(whole)); err != nil {
		t.Fatalf("%v\n%s", err, saving.Stderr)
	}
	files, err := filepath.Glob(filepath.Join(partial, "*.piece"))
	check(t, err)
	keep := true
	for _, file := range files {
		isFirstStage := strings.Contains(filepath.Base(file), "-stage1-")
		if !isFirstStage || !keep {
			check(t, os.Remove(file))
		}
		if isFirstStage {
			keep = !keep
		}
	}
	for _, saved := range []string{whole, partial} {
		// The release says how much of the input this checkpoint spares.
		again := saved + "-again"
		check(t, os.CopyFS(again, os.DirFS(saved)))
		_, wantSpared := resume(t, j, old, again)
		got, spared := resume(t, j, today, saved)
		demandSame(t, got, want)
		if spared != wantSpared {
			t.Errorf("the %s checkpoint spared %d bytes of input; in 1.0.0, %d", filepath.Base(saved), spared, wantSpared)
		}
	}
}

func resume(t *testing.T, j job, program, checkpoint string) (answer string, spared int64) {
	t.Helper()
	report := filepath.Join(t.TempDir(), "report.json")
	result := j.run(t, program, harness.Alone, "--checkpoint", checkpoint, "--report", report)
	if result.Status != 0 || !strings.Contains(result.Stderr, "resuming") || strings.Contains(result.Stderr, "damaged") {
		t.Fatalf("%s did not resume the %s checkpoint: exit status %d\n%s",
			program, filepath.Base(checkpoint), result.Status, result.Stderr)
	}
	return result.Stdout, harness.ReadReport(t, report).ResumedBytes
}

func TestTheReleasesOutputsAreRead(t *testing.T) {
	old, today, inputs := released(t, "worker"), harness.Worker(t), sample.Write(t)
	for _, output := range []string{
		"a.tsv", "a.csv.gz", "a.jsonl.zst", "a.parquet", "csv/ --format csv", "parquet/ --format parquet",
	} {
		name := strings.Fields(output)[0]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			write := strings.Fields("series readings.csv --key sensor --order time -o " + output)
			harness.Command{Program: old, Dir: inputs, Args: write}.Output(t)
			for _, line := range []string{"series --key party --order id ", "count --field text "} {
				j := job{inputs, line + name}
				demandSame(t, j.answer(t, today, harness.Alone), j.answer(t, old, harness.Alone))
			}
		})
	}
}

// contentsOf returns every file below a folder, each after its name.
func contentsOf(t testing.TB, folder string) string {
	var all strings.Builder
	check(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		fmt.Fprintf(&all, "== %s\n%s", name, content)
		return err
	}))
	return all.String()
}
