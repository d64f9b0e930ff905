package stream

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) {
	t.Parallel() // they mostly wait
	harness.Scripts(t, "testdata")
}

// plainJob is a job whose commands are cat, done the slow and obvious way.
type plainJob struct {
	separator string
	keyFields int
	reducers  int
	numeric   bool // the first field chooses the part, and the second sorts, descending
}

func (p plainJob) arguments() []string {
	arguments := []string{
		"-D", "stream.map.output.field.separator=" + p.separator, "-D", "stream.num.map.output.key.fields=" + strconv.Itoa(p.keyFields),
		"-mapper", "cat", "-numReduceTasks", strconv.Itoa(p.reducers),
	}
	if p.numeric {
		arguments = append(arguments, "-partitioner", "KeyFieldBasedPartitioner", "-D", "map.output.key.field.separator="+p.separator,
			"-D", "num.key.fields.for.partition=1", "-D", "mapred.text.key.comparator.options=-k2,2nr",
			"-D", "mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator")
	}
	return arguments
}

func (p plainJob) run(lines []string) []string {
	type pair struct{ key, value string }
	var pairs []pair
	for _, line := range lines {
		if fields := strings.SplitN(line, p.separator, p.keyFields+1); len(fields) > p.keyFields {
			pairs = append(pairs, pair{strings.Join(fields[:p.keyFields], p.separator), fields[p.keyFields]})
		} else {
			pairs = append(pairs, pair{line, ""})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		if !p.numeric {
			return strings.Compare(a.key, b.key)
		}
		_, first, _ := strings.Cut(a.key, p.separator)
		_, second, _ := strings.Cut(b.key, p.separator)
		return cmp.Or(cmp.Compare(min(len(second), 1), min(len(first), 1)), plainNumber(second).Cmp(plainNumber(first)))
	})
	parts := make([]string, p.reducers)
	for _, pair := range pairs {
		hashed, hash := pair.key, int32(1)
		if p.numeric {
			hashed, _, _ = strings.Cut(pair.key, p.separator)
			hash = 0
		}
		for _, b := range []byte(hashed) {
			hash = 31*hash + int32(int8(b))
		}
		parts[int(hash&(1<<31-1))%p.reducers] += pair.key + "\t" + pair.value + "\n"
	}
	return parts
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func runInProcess(t *testing.T, ranks int, options engine.Options, words ...string) error {
	t.Helper()
	arguments, _, err := SplitArguments(words)
	if err != nil {
		return err
	}
	options.Log = zerolog.Nop()
	work, err := arguments.Prepare(&options)
	if err != nil {
		return err
	}
	return engine.RunInProcess(t.Context(), ranks, options, work)
}

func TestAnyLinesGiveThePlainAnswer(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		job := plainJob{
			separator: rapid.SampledFrom([]string{"\t", ":"}).Draw(r, "separator"),
			keyFields: rapid.IntRange(1, 2).Draw(r, "key fields"),
			reducers:  rapid.IntRange(1, 3).Draw(r, "reducers"),
			numeric:   rapid.Bool().Draw(r, "numeric"),
		}
		field := rapid.SampledFrom([]string{"", "a", "a\x00", "\x01", "é", "2", "-3", "10", "10.0", strings.Repeat("long", 8)})
		line := rapid.Map(rapid.SliceOfN(field, 1, 3), func(fields []string) string { return strings.Join(fields, job.separator) })
		lines := rapid.SliceOfN(rapid.SampledFrom(rapid.SliceOfN(line, 1, 12).Draw(r, "vocabulary")), 0, 60).Draw(r, "lines")
		end := rapid.SampledFrom([]string{"\n", "\r", "\r\n"}).Draw(r, "line end")
		text, folder := strings.Join(append(lines, ""), end), t.TempDir()
		writeFile(t, folder+"/in", text)
		words := append(job.arguments(), "-input", folder+"/in", "-output", folder+"/out")
		if rapid.Bool().Draw(r, "reducer") {
			words = append(words, "-reducer", "cat")
		}
		if job.separator == "\t" && job.keyFields == 1 && rapid.Bool().Draw(r, "combiner") {
			words = append(words, "-combiner", "cat")
		}
		options := engine.Options{Threads: 2, SplitSize: memory.Size(len(text)/rapid.IntRange(1, 3).Draw(r, "splits") + 1)}
		if err := runInProcess(t, rapid.IntRange(1, 3).Draw(r, "ranks"), options, words...); err != nil {
			r.Fatal(err)
		}
		for part, want := range job.run(lines) {
			if got, err := os.ReadFile(fmt.Sprintf("%s/out/part-%05d", folder, part)); err != nil || string(got) != want {
				r.Fatalf("part %d is %q, %v; want %q", part, got, err, want)
			}
		}
	})
}

func TestSpillsAndFullBuffersKeepEveryLine(t *testing.T) {
	var text strings.Builder
	for i := range 150_000 { // over what a slot of repeats can count
		fmt.Fprintf(&text, "same\t1\nkey%06d\t%d\n", i*7919%50_000, i)
	}
	text.WriteString("big\t" + strings.Repeat("x", 3*blockSize) + "\n")
	lines := strings.SplitAfter(text.String(), "\n")
	slices.SortStableFunc(lines, func(a, b string) int {
		return strings.Compare(a[:strings.IndexByte(a, '\t')+1], b[:strings.IndexByte(b, '\t')+1])
	})
	folder := t.TempDir()
	writeFile(t, folder+"/in", text.String())
	for _, more := range [][]string{nil, {"-combiner", "cat"}} {
		var got strings.Builder
		options := engine.Options{Memory: 4 << 20, Tmp: folder}
		options.Output.Path, options.Output.Stdout = "-", &got
		if err := runInProcess(t, 2, options, append(more, "-input", folder+"/in", "-mapper", "cat", "-reducer", "cat")...); err != nil {
			t.Fatal(err)
		}
		if got.String() != strings.Join(lines, "") {
			t.Errorf("with %q the %d bytes differ from the %d of a stable sort", more, got.Len(), text.Len())
		}
	}
}

// isRunning does not count a process that only waits for init to reap it.
func isRunning(pid int) bool {
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil {
		return !strings.Contains(string(status), ") Z ")
	}
	return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

func TestNoChildOutlivesTheJob(t *testing.T) {
	start := func(name string) string {
		return `sh -c 'echo $$ >"$0"; exec sleep 600' "$1/` + name + `" >/dev/null 2>&1 &` + "\n"
	}
	script, children := "env -i "+start("member"), []string{"member"}
	if _, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		script, children = script+"setsid "+start("daemon"), append(children, "daemon")
	}
	script += `until [ -e "$1/go" ]; do sleep 0.01; done; exit $2`
	for name, c := range map[string]struct {
		status string
		signal syscall.Signal
	}{"success": {"0", 0}, "failure": {"1", 0}, "SIGTERM": {"0", syscall.SIGTERM}, "SIGKILL": {"0", syscall.SIGKILL}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, tmp := t.TempDir(), t.TempDir()
			writeFile(t, folder+"/script", script)
			worker := harness.Command{Dir: folder, Args: []string{
				"stream", "-input", "script", "-output", "out", "-file", "script", "-mapper", "sh script " + folder + " " + c.status, "--tmp", tmp,
			}}.Start(t)
			ids := make([]int, len(children))
			for i, child := range children {
				worker.Await("the "+child, func() bool {
					text, _ := os.ReadFile(filepath.Join(folder, child))
					ids[i], _ = strconv.Atoi(strings.TrimSpace(string(text)))
					return ids[i] > 0
				})
			}
			if c.signal == 0 {
				writeFile(t, folder+"/go", "")
			} else if err := worker.Signal(c.signal); err != nil {
				t.Fatal(err)
			}
			if result := worker.Wait(); (result.Status == 0) != (name == "success") {
				t.Errorf("status %d: %s", result.Status, result.Stderr)
			}
			for tries := 0; ; tries++ {
				shipped, _ := os.ReadDir(tmp)
				if len(shipped) == 0 && !slices.ContainsFunc(ids, isRunning) {
					return
				} else if time.Sleep(10 * time.Millisecond); tries > 3000 {
					t.Fatalf("one of %v, with the ids %v, is still running, or %v is left", children, ids, shipped)
				}
			}
		})
	}
}

func TestPipesStayWithinLinuxsLimitForAUser(t *testing.T) {
	for commands, want := range map[int]int{1: 1 << 20, 8: 1 << 20, 9: 512 << 10, 64: 128 << 10, 1000: 64 << 10} {
		if got := pipeSize(commands); got != want {
			t.Errorf("%d commands get pipes of %d bytes, want %d", commands, got, want)
		}
	}
}
