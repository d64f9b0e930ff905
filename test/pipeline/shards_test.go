package pipeline

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/harness"
)

// shards is a folder whose subfolder "in" has JSON Lines that are both text and a
// table, and whose subfolder "text" has documents. Every other file is cut.
type shards struct {
	*testing.T
	folder string
}

const shardCount = 40

func (s shards) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shards) path(name string) string { return filepath.Join(s.folder, name) }

func (s shards) write(name string, seed, rows int) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var content []byte
	for range rows {
		content = fmt.Appendf(content, `{"k":"k%d","t":%d,"v":%d,"text":"w%d w%d w%d"}`+"\n",
			random.IntN(5), random.IntN(3), 100+random.IntN(900), random.IntN(9), random.IntN(9), random.IntN(9))
	}
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(content)
		s.must(writer.Close())
		content = packed.Bytes()
	}
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	s.must(os.WriteFile(s.path(name), content, 0o666))
}

func newShards(t *testing.T) shards {
	s := shards{t, t.TempDir()}
	for i := range shardCount {
		s.write(fmt.Sprintf("in/%02d.jsonl%s", i, [...]string{"", ".gz"}[i%2]), i, 120)
		s.write(fmt.Sprintf("text/%02d.txt", i), i, 120)
	}
	s.must(os.WriteFile(s.path("keys.csv"), []byte("k,name\nk1,one\nk2,two\n"), 0o666))
	return s
}

func (s shards) run(line string, flags ...string) harness.Result {
	return harness.Command{Dir: s.folder, Args: slices.Concat(strings.Fields(line), flags)}.Run(s.T)
}

// saveAll leaves a checkpoint of all the work, by failing at the very end.
func (s shards) saveAll(line string) {
	s.run(line, "--checkpoint", "saved", "--split-size", "4K", "--threads", "3", "--report", "/dev/full")
}

// resume demands a fresh run's bytes, and returns the share of the input that was spared.
func (s shards) resume(line string) (spared float64, log string) {
	s.Helper()
	got := s.run(line, "--checkpoint", "saved", "--split-size", "4K", "--report", "report.json")
	if want := s.run(line); got.Status != 0 || got.Stdout != want.Stdout || want.Stdout == "" {
		s.Fatalf("exit status %d, and %d bytes that differ from a fresh run's %d\n%s",
			got.Status, len(got.Stdout), len(want.Stdout), got.Stderr)
	}
	report := harness.ReadReport(s.T, s.path("report.json"))
	return float64(report.ResumedBytes) / float64(report.InputBytes), got.Stderr
}

// disguise gives a file other bytes under the same size and time.
func (s shards) disguise(name string) {
	info, err := os.Stat(s.path(name))
	s.must(err)
	s.write(name, 999, 120)
	s.must(os.Chtimes(s.path(name), time.Time{}, info.ModTime()))
}

func TestChangedFilesCostOnlyThemselves(t *testing.T) {
	for line, least := range map[string]float64{
		"count in":                              0.6,
		"count text --ngram 2":                  0.6,
		"count text --documents --sort count":   0.6,
		"count in --by-document":                0.6,
		"cooccur text --measure pmi":            0.6,
		"compare text --top 0":                  0.6,
		"stats in --key k --value v":            0.6,
		"series in --key k --order t":           0.6,
		"join in keys.csv --on k":               0.6,
		"stream -input in -o - -mapper cat":     0,
		"attribute --train text text/33.txt -q": 0.6,
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			s := newShards(t)
			s.saveAll(line)
			for _, form := range []string{"in/%s.jsonl", "text/%s.txt"} {
				s.must(os.Remove(s.path(fmt.Sprintf(form, "12"))))
				s.write(fmt.Sprintf(form, "18b"), 100, 300)
				s.write(fmt.Sprintf(form, "24"), 101, 30)
				s.disguise(fmt.Sprintf(form, "30"))
			}
			spared, log := s.resume(line)
			if spared < least {
				t.Errorf("the checkpoint spared %.2f of the input\n%s", spared, log)
			}
			for _, name := range []string{"/12.", "/18b.", "/24."} {
				if !strings.Contains(log, name) && !strings.HasSuffix(line, "-q") {
					t.Errorf("the log does not name %s\n%s", name, log)
				}
			}
		})
	}
}

func TestWorkIsSavedWhenABadShardEndsTheJob(t *testing.T) {
	s := newShards(t)
	s.must(os.Truncate(s.path("in/39.jsonl.gz"), 300))
	failed := s.run("count in --checkpoint saved --split-size 4K --threads 4")
	if failed.Status != 1 || !strings.Contains(failed.Stderr, "in/39.jsonl.gz") {
		t.Fatalf("exit status %d\n%s", failed.Status, failed.Stderr)
	}
	if spared, log := s.resume("count in --skip-bad-files"); spared < 0.8 {
		t.Errorf("the checkpoint spared %.2f of the input\n%s", spared, log)
	}
}

func TestACopyOfTheInputResumes(t *testing.T) {
	const line = "cooccur text --measure pmi"
	s := newShards(t)
	s.saveAll(line)
	s.must(os.Rename(s.path("text"), s.path("old")))
	s.must(os.CopyFS(s.path("text"), os.DirFS(s.path("old"))))
	for i := range shardCount {
		info, err := os.Stat(s.path(fmt.Sprintf("old/%02d.txt", i)))
		s.must(err)
		s.must(os.Chtimes(s.path("text/"+info.Name()), time.Time{}, info.ModTime()))
	}
	if spared, log := s.resume(line); spared != 1 || strings.Contains(log, "again") {
		t.Errorf("the checkpoint spared %.2f of the input\n%s", spared, log)
	}
}
