//go:build cuda

package gpu

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/harness"
)

// littleMemory makes a dictionary drain itself, and sort in slices.
const littleMemory = "RANKFOLD_GPU_MEMORY=8M"

func recordsFile(t *testing.T) string {
	var lines strings.Builder
	for k := range 3000 {
		fmt.Fprintf(&lines, "{\"id\":\"d%d\",\"year\":%d,\"text\":\"Line %d:\\n%s caf\\u00e9\"}\n",
			k*7%2500, 1990+k%9, k%70, strings.Repeat("and so on, ", k%5))
	}
	path := filepath.Join(t.TempDir(), "records.jsonl")
	check(t, os.WriteFile(path, []byte(lines.String()+"{\"id\":\"none\",\"year\":1,\"text\":\"\"}\n"), 0o666))
	return path
}

func TestEveryPassEqualsTheCPUs(t *testing.T) {
	paths := strings.NewReplacer(
		"LANGUAGES", harness.Corpus(t, "languages"), "SPEECHES", harness.Corpus(t, "speeches"), "RECORDS", recordsFile(t),
		"AWKWARD", awkwardFolder(t, sized(40<<10, 1<<20)), "STOP", tempText(t, "the\nof\n"),
		"ONE", tempText(t, strings.Repeat("a a a b\n", 40_000)),
	)
	const alone, many, cramped = 0, 1, 2
	for line, how := range map[string]int{
		"count AWKWARD":                                                   many | cramped,
		"count SPEECHES --context=phrase":                                 alone,
		"count LANGUAGES --language=fr":                                   alone,
		"count SPEECHES --stem --ngram=2 --split-size=16K":                alone,
		"cooccur RECORDS --stem --measure=logdice --top=3":                alone,
		"count LANGUAGES --per-million":                                   alone,
		"count RECORDS --min-documents=3 --ngram=2":                       alone,
		"count LANGUAGES --ngram=3":                                       alone,
		"count RECORDS --ngram=100 --keep-case --split-size=4K":           alone,
		"count SPEECHES --ngram=1-3 --split-size=16K --stopwords STOP":    many,
		"count SPEECHES --ngram=2 --context=sentence --split-size=16K":    cramped,
		"count RECORDS --ngram=2-4 --context=line":                        alone,
		"count AWKWARD --ngram=1-2":                                       cramped,
		"count AWKWARD --ngram=2 --memory=256M":                           alone,
		"count SPEECHES --ngram=2-3 --top=50 --split-size=64K":            alone,
		"count SPEECHES --ngram=2-3 --top=50 --split-size=32K":            many,
		"count LANGUAGES --ngram=10 --top=500":                            alone,
		"count SPEECHES --ngram=3 --min-count=3":                          alone,
		"count SPEECHES --ngram=3 --min-count=9 --copies=4":               cramped,
		"count SPEECHES --ngram=3 --top=20 --documents":                   alone,
		"count SPEECHES --documents --split-size=16K":                     many | cramped,
		"count RECORDS --documents --ngram=1-2 --context=line":            cramped,
		"count RECORDS --documents --group-field=year --top=3":            alone,
		"count RECORDS --by-document --id-field=id --min-count=50":        cramped,
		"count SPEECHES --by-document --ngram=2 --split-size=16K":         alone,
		"count RECORDS --by-document --format=mtx":                        alone,
		"cooccur LANGUAGES --window=2":                                    alone,
		"cooccur ONE --measure=pmi":                                       cramped,
		"cooccur RECORDS --window=99 --measure=relative --method=pairs":   alone,
		"cooccur SPEECHES --min-count=20 --measure=ppmi --split-size=16K": many | cramped,
		"cooccur SPEECHES --max-vocab=300 --ordered --measure=pmi":        cramped,
		"cooccur SPEECHES --max-vocab=900 --measure=relative --buckets=3": alone,
		"cooccur RECORDS --weight=harmonic --window=22 --format=glove":    alone,
		"cooccur RECORDS --context=line --min-count=100000 --measure=pmi": alone,
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(line)
			for k := range args {
				args[k] = paths.Replace(args[k])
			}
			want, _ := digest(t, worker(t, harness.Alone, args...))
			command := worker(t, harness.Alone, append(args, "--gpu=full")...)
			if how&many != 0 {
				command.Ranks = sized(2, 3)
			}
			if how&cramped != 0 {
				command = with(command, littleMemory)
			}
			if got, run := digest(t, command); got != want || run.Counters["gpu_bytes"] == 0 {
				t.Errorf("the same bytes: %v; on the GPU: %d", got == want, run.Counters["gpu_bytes"])
			}
		})
	}
}

func TestTheWarningAboutUnspacedTextWeighsAllOfIt(t *testing.T) {
	const warning, chinese = "mostly Chinese", "中文没有空格。"
	for _, ngram := range []string{"--ngram=1", "--ngram=2"} {
		expect(t, worker(t, harness.Alone, "count", ngram, "--gpu=full", tempText(t, chinese)), 0, warning)
		mostlyEnglish := tempText(t, chinese+strings.Repeat(" plain words", 9))
		if got := worker(t, harness.Alone, "count", ngram, "--gpu=full", mostlyEnglish).Run(t); strings.Contains(got.Stderr, warning) {
			t.Errorf("%s: %s", ngram, got.Stderr)
		}
	}
}

func TestTimersNameTheKernels(t *testing.T) {
	command := worker(t, harness.Alone, "count", tempText(t, "one two"), "--gpu=full")
	expect(t, with(command, "RANKFOLD_GPU_TIMERS=1"), 0, "1× kernel: countTokens")
}

// The first run fails on its last input, and leaves a checkpoint of the others.
func TestACheckpointResumesInAnotherMode(t *testing.T) {
	prose := harness.Corpus(t, "speeches")
	for _, c := range [][3]string{
		{"count", "full", "off"}, {"count", "off", "full"}, {"count --ngram=2 --documents", "full", "off"},
		{"count --ngram=3 --top=9", "full", "off"}, {"count --ngram=3 --top=9", "off", "full"},
		{"cooccur --max-vocab=99", "off", "full"},
	} {
		t.Run(strings.Join(c[:], " "), func(t *testing.T) {
			t.Parallel()
			last, saved := filepath.Join(t.TempDir(), "last.jsonl"), filepath.Join(t.TempDir(), "saved")
			args := append(strings.Fields(c[0]), prose, last, "--split-size=64K", "--threads=2")
			saving := func(mode string) harness.Command {
				return worker(t, harness.Alone, append(args, "--gpu="+mode, "--checkpoint", saved, "--checkpoint-every=0")...)
			}
			good := strings.Repeat("{\"text\":\"a b\"}\n", 20_000)
			check(t, os.WriteFile(last, []byte(good+"{\"text\n"), 0o666))
			expect(t, saving(c[1]), 1, "last.jsonl")
			check(t, os.WriteFile(last, []byte(good), 0o666))
			want, _ := digest(t, worker(t, harness.Alone, args...))
			if got, run := digest(t, saving(c[2])); got != want || run.ResumedBytes == 0 {
				t.Errorf("the same bytes: %v; resumed: %d", got == want, run.ResumedBytes)
			}
		})
	}
}

func TestOneBigramMoreThan2To32Times(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads 8.7 GB")
	}
	const perCopy, copies = 1 << 25, 129
	input := tempText(t, strings.Repeat("a a a a\n", perCopy/4))
	got, _ := digest(t, worker(t, harness.Alone, "count", "--ngram=2", "--gpu=full", input, fmt.Sprint("--copies=", copies)))
	if got != xxh3.HashString128(fmt.Sprintf("a a\t%d\n", (perCopy-1)*copies)) {
		t.Error("the count is wrong")
	}
}
