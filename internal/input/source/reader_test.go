package source_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/source"
)

func TestAFileThatChangesAfterListing(t *testing.T) {
	for _, text := range []string{randomLines(5), randomLines(50_000)} {
		inFolder(t, map[string]string{"file": text})
		plan := listed(t, source.Options{}, "file")

		must(t, os.WriteFile("file", []byte(text+"more"), 0)) // in place, so it stays the same file
		if seen := mustRead(t, plan, chunk.Lines); seen.text() != text || len(seen.warnings) != 1 || !strings.Contains(seen.warnings[0], "file has grown") {
			t.Errorf("a grown file gives %d bytes and %q", len(seen.text()), seen.warnings)
		}
		must(t, os.Truncate("file", int64(len(text)-1)))
		_, err := readAll(plan, chunk.Lines)
		wantError(t, err, "file shrank")
		must(t, os.Remove("file"))
		_, err = readAll(plan, chunk.Lines)
		wantError(t, err, "cannot read file", "vanished")
	}
}

func TestAFileThatShrinksWhileItIsOpen(t *testing.T) {
	text := randomLines(200_000)
	for _, stored := range []string{text, gzipped(text), tarred("a", text), zipped("a", text)} {
		inFolder(t, map[string]string{"file": stored})
		plan := listed(t, source.Options{SplitSize: 1 << 30}, "file")
		for part, err := range partsOf(plan, 0, memory.NewBudget(1<<30)) {
			must(t, err)
			must(t, os.Truncate("file", 10))
			for err == nil {
				_, err = part.Next()
			}
			wantError(t, err, "file shrank")
			break
		}
	}
}

func TestNoFileIsLeftOpenAndALowLimitNamesItsCure(t *testing.T) {
	inFolder(t, map[string]string{"a": "one\ntwo\n", "b": gzipped("b"), "c": zipped("c", "c")})
	var old unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &old))
	defer func() { must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &old)) }()

	must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 64, Max: old.Max}))
	plan := listed(t, source.Options{Copies: 100}, ".")
	mustRead(t, plan, chunk.Lines)

	must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 1, Max: old.Max}))
	_, err := readAll(plan, chunk.Lines)
	wantError(t, err, "cannot read a: too many open files", "ulimit -n")
}

// feedPipe makes a named pipe that gives its first reader the content.
func feedPipe(t *testing.T, content string) string {
	t.Helper()
	path := t.TempDir() + "/pipe"
	must(t, unix.Mkfifo(path, 0o600))
	go func() { _ = os.WriteFile(path, []byte(content), 0) }()
	return path
}

func TestNamedPipes(t *testing.T) {
	text := randomLines(30_000)
	for _, stored := range []string{text, gzipped(text), zipped("a", text)} {
		plan := listed(t, source.Options{}, feedPipe(t, stored))
		if seen := mustRead(t, plan, chunk.Lines); seen.text() != text || !plan.Stream(0) || seen.advanced != int64(len(stored)) {
			t.Errorf("read %d bytes of %d, and advanced %d of %d", len(seen.text()), len(text), seen.advanced, len(stored))
		}
	}
}

func TestASpooledPipeCanBeReadAgainAndLeavesNoFile(t *testing.T) {
	text, folder := randomLines(100), t.TempDir()
	plan := listed(t, source.Options{SpoolFolder: folder, SplitSize: 500, Copies: 2}, feedPipe(t, text))
	left, _ := os.ReadDir(folder)
	if got := mustRead(t, plan, chunk.Lines).text(); got != text+text || !plan.Stream(plan.Splits()-1) || len(left) > 0 {
		t.Errorf("read %d bytes, and left %v", len(got), left)
	}
}

func TestSmallFilesAndBuiltInText(t *testing.T) {
	inFolder(t, map[string]string{"words": gzipped("\xff\xfea\x00\n\x00")})
	if text, err := source.ReadFile("words"); string(text) != "a\n" || err != nil {
		t.Errorf("read %q, %v", text, err)
	}
	plan := listed(t, source.Options{Builtin: map[string]string{"sample": "some text"}, SplitSize: 2}, "sample")
	if got := mustRead(t, plan, chunk.Lines).text(); got != "some text" {
		t.Errorf("read %q", got)
	}
}
