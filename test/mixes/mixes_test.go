// Package mixes draws features at random and demands that they work together:
// a mix gives the result of the plainest run, or is refused before any work.
//
//	go test ./test/mixes -timeout 0 -rounds 1000 -seed 7
package mixes

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/test/sample"
)

var (
	rounds    = flag.Int("rounds", len(jobs), "mixes to draw")
	seed      = flag.Uint64("seed", 1, "chooses the mixes")
	gpuWorker = flag.String("gpu-worker", "", "a worker with worker-cuda beside it, for drawing GPU modes too")
)

var jobs = []string{
	"count",
	"count --documents --sort count",
	"count --per-million --dispersion --min-documents 3 --max-documents 90%",
	"count --by-document --id-field url",
	"count --by-document --tfidf --id-field url",
	"count --ngram 3",
	"count --ngram 1-3 --context phrase --min-count 3",
	"count --ngram 2 --top 50",
	"cooccur --window 3 --measure npmi --min-pair 2",
	"cooccur --node mi,ka --measure g2 --top 10 --with-count",
	"compare --group-field language",
	"compare --group-field language --ngram 2",
	"summary",
	"find --phrases phrases.txt",
	"find --phrases phrases.txt --by-document --id-field url",
	"find --phrases phrases.txt --lines --sample 5 --id-field url",
	"overlap --against test.jsonl --against-id-field url --id-field url",
	"dedup --id-field url",
	"dedup --near --id-field url",
}

var (
	groups = []string{"", "", "--group-field language", "--group-field date --bin year"}
	rules  = []string{
		"", "", "", "--keep-case", "--words verbatim", "--words space", "--words uax29", `--words regex:\pL+`,
		"--language fr", "--language tr", "--stem", "--stopwords en", "--language fr --stem --stopwords fr",
	}
)

// filter is a --where and its plain twin.
type filter struct {
	flags  string
	passes func(sample.Page) bool
}

var filters = []filter{
	{"", func(sample.Page) bool { return true }},
	{"--where language!=fra", func(p sample.Page) bool { return p.Language != "fra" }},
	{"--where date>=1993-01 --where url~[1-7]$", func(p sample.Page) bool {
		return p.Date >= "1993" && strings.ContainsAny(p.URL[len(p.URL)-1:], "1234567")
	}},
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// machine is what a result must not depend on.
type machine struct {
	ranks int
	flags string
}

func drawMachine(random *rand.Rand) machine {
	flags := fmt.Sprintf("--threads %d --memory %s", 1+random.IntN(4), pick(random, "24M", "64M", "1G"))
	if *gpuWorker != "" {
		flags += " --gpu=" + pick(random, "auto", "sum", "full", "full")
	}
	return machine{pick(random, harness.Alone, harness.Alone, 2, 3, 5), flags}
}

func TestFeaturesWorkTogether(t *testing.T) {
	pages, queries := sample.Pages(), t.TempDir()
	check(t, os.WriteFile(filepath.Join(queries, "phrases.txt"), []byte("ka\nmi the ka\nka* * mi\nl'arbre\nzebra crossing\n"), 0o666))
	testSet := storage{format: formats[0], shards: 1}.store(t, pages[40:60])
	written, err := filepath.Glob(testSet + "/*")
	check(t, err)
	check(t, os.Rename(written[0], filepath.Join(queries, "test.jsonl")))

	for round := range *rounds {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			t.Parallel()
			playRound(t, rand.New(rand.NewPCG(*seed, uint64(round))), jobs[round%len(jobs)], pages, queries)
		})
	}
}

func playRound(t *testing.T, random *rand.Rand, job string, pages []sample.Page, queries string) {
	if job != "dedup --id-field url" { // which has no words
		job += " " + pick(random, rules...)
	}
	if takesGroups.MatchString(job) && !strings.Contains(job, "--by-document") {
		job += " " + pick(random, groups...)
	}
	stored := storage{
		pick(random, formats...), pick(random, 1, 1, 2, 9),
		pick(random, "", "", "", "", ".tar", ".zip"), pick(random, "", "", "", ".gz", ".zst", ".xz", ".bz2"),
	}
	filter, interrupted := pick(random, filters...), random.IntN(2) == 0
	run := func(on machine, input string, flags ...string) harness.Result {
		args := append(strings.Fields(job+" "+on.flags+" "+strings.Join(flags, " ")), input)
		t.Logf("at %d ranks: worker %s", on.ranks, strings.Join(args, " "))
		return harness.Command{Program: *gpuWorker, Ranks: on.ranks, Dir: queries, Args: args}.Run(t)
	}

	passing := slices.DeleteFunc(slices.Clone(pages), func(p sample.Page) bool { return !filter.passes(p) })
	want := run(machine{harness.Alone, "--threads 1"}, storage{format: formats[0], shards: 1}.store(t, passing))
	if want.Status != 0 || strings.Count(want.Stdout, "\n") < 2 {
		t.Fatalf("the plainest run gave %+v", want)
	}

	t.Logf("stored as %v", stored)
	input, saved := stored.store(t, pages), filepath.Join(t.TempDir(), "saved")
	flags := stored.flags + " " + filter.flags
	if interrupted {
		flags += " --checkpoint-every 1ns --checkpoint " + saved
		run(drawMachine(random), input, flags, "--report /dev/full") // fails at the very end
		forgetLaterWork(t, random, saved)
	}
	got := run(drawMachine(random), input, flags)
	if got.Status == 2 && got.Stdout == "" && refusals.MatchString(got.Stderr) {
		t.Logf("refused: %s", got.Stderr)
	} else if got.Status != 0 || got.Stdout != want.Stdout {
		t.Errorf("exit status %d; %s\n%s", got.Status, firstDifference(got.Stdout, want.Stdout), got.Stderr)
	}
}

var (
	takesGroups = regexp.MustCompile(`^(count|summary|find)`)
	// refusals are the reasons for which a mix may be turned down.
	refusals = regexp.MustCompile(`needs --memory`)
	stageOf  = regexp.MustCompile(`-stage(\d+)-`)
)

// forgetLaterWork leaves what a job had saved at some moment of one of its stages.
func forgetLaterWork(t *testing.T, random *rand.Rand, checkpoint string) {
	pieces, err := filepath.Glob(filepath.Join(checkpoint, "*.piece"))
	check(t, err)
	if len(pieces) == 0 {
		return
	}
	stage := func(piece string) int {
		number, err := strconv.Atoi(stageOf.FindStringSubmatch(filepath.Base(piece))[1])
		check(t, err)
		return number
	}
	reached := stage(pick(random, pieces...))
	for _, piece := range pieces {
		if cmp.Or(stage(piece)-reached, random.IntN(2)) > 0 {
			check(t, os.Remove(piece))
		}
	}
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("line %d is %q, not %q", i+1, gotLines[i], wantLines[i])
		}
	}
	return fmt.Sprintf("%d lines, not %d", len(gotLines), len(wantLines))
}
