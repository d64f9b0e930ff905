package source_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
)

func paths(plan *source.Plan) string {
	var all []string
	for _, file := range plan.Files() {
		all = append(all, file.Path)
	}
	return strings.Join(all, " ")
}

func listError(options source.Options, arguments ...string) error {
	_, err := source.List(context.Background(), arguments, options, source.Text{}, list.Measure)
	return err
}

func TestArgumentsNameFiles(t *testing.T) {
	inFolder(t, map[string]string{
		"c/b.txt": "", "c/a/z.txt": "", "c/a.txt": "", "c/a/deep/y.md": "", "c/.hidden": "", "c/.git/x.txt": "", "c/_log": "",
		"out/_SUCCESS": "", "out/part-00000": "", "out/report.json": "", "out/year=1/part-0": "", "out/logs/part-0": "", "none/_SUCCESS": "",
		"odd/-": "", "odd/[1].txt": "", "@at": "",
		"list": "\ufeffc/b.txt \r\n\r\nc/a/*.txt\rout", "wide-list": "\xff\xfec\x00/\x00b\x00.\x00t\x00x\x00t\x00",
	})
	for arguments, want := range map[string]string{
		"c":                "c/_log c/a/deep/y.md c/a/z.txt c/a.txt c/b.txt",
		"c/a/ c/.hidden":   "c/a/deep/y.md c/a/z.txt c/.hidden",
		"out":              "out/part-00000 out/year=1/part-0",
		"none":             "none/_SUCCESS",
		"c/*/../b.*":       "c/a/../b.txt",
		"c/*.txt":          "c/a.txt c/b.txt",
		"c/[!a_]*":         "c/b.txt",
		"c/.h*":            "c/.hidden",
		"**/[a-z].txt":     "c/a/z.txt c/a.txt c/b.txt",
		"c/a/**/*":         "c/a/deep/y.md c/a/z.txt",
		"c/a/**":           "c/a/deep/y.md c/a/z.txt",
		"odd/[1].txt @at":  "odd/[1].txt @at",
		"@list @wide-list": "c/b.txt c/a/z.txt out/part-00000 out/year=1/part-0 c/b.txt",
	} {
		if got := paths(listed(t, source.Options{}, strings.Fields(arguments)...)); got != want {
			t.Errorf("%s lists %s, want %s", arguments, got, want)
		}
	}
	if got := paths(listed(t, source.Options{Raw: true}, "c")); strings.Contains(got, "_log") {
		t.Errorf("a raw listing holds %s", got)
	}
	for _, argument := range []string{"c", "c/**/*.txt", "c/*"} {
		if got := paths(listed(t, source.Options{LeaveOut: "./c/a/"}, argument)); !strings.HasSuffix(got, "c/a.txt c/b.txt") || strings.Contains(got, "c/a/") {
			t.Errorf("%s without c/a lists %s", argument, got)
		}
	}
	t.Chdir("odd")
	if got := paths(listed(t, source.Options{}, ".")); got != "./- [1].txt" {
		t.Errorf("a file called - is listed as %s", got)
	}
}

func TestWrongArgumentsAreRefused(t *testing.T) {
	inFolder(t, map[string]string{"empty/.keep": "", "list": "empty\nmissing\n", "zeros": "a\x00b"})
	wantError(t, listError(source.Options{}, "list", "missing", "absent"), "cannot read missing: no such file")
	wantError(t, listError(source.Options{}, "@list"), "list:2: cannot read missing")
	wantError(t, listError(source.Options{}, "@missing"), "cannot read the list missing")
	wantError(t, listError(source.Options{}, "@zeros"), "one path a line")
	for _, argument := range []string{"empty", "*.txt"} {
		if err := listError(source.Options{}, argument); !errors.Is(err, list.ErrNoInput) {
			t.Errorf("%s gives %v", argument, err)
		}
	}
	for _, err := range []error{
		listError(source.Options{}), listError(source.Options{}, ""), listError(source.Options{}, "-", "-"),
		listError(source.Options{Copies: 2}, "-"), listError(source.Options{Copies: 1 << 40}, "list"), listError(source.Options{Encoding: "klingon"}, "list"),
	} {
		if fault.KindOf(err) != fault.Usage {
			t.Errorf("%v is not a usage error", err)
		}
	}
}

func TestOddEntriesOfAFolderAreSkippedWithWarnings(t *testing.T) {
	inFolder(t, map[string]string{"c/a": "a", "c/sub/b": "b", "elsewhere/d": "d"})
	for link, target := range map[string]string{"c/sub/up": "..", "c/self": "self", "c/gone": "nowhere", "c/more": "../elsewhere", "c/same": "a"} {
		must(t, os.Symlink(target, link))
	}
	must(t, unix.Mkfifo("c/pipe", 0o600))
	plan := listed(t, source.Options{}, "c")
	want := []string{
		"skipped c/gone: the symbolic link leads nowhere",
		"skipped c/pipe: a pipe, socket or device is read only when it is named",
		"skipped c/self: the symbolic link leads round in a loop (and 1 more like it)",
		"c/a and c/same are the same file, which is read twice",
	}
	if paths(plan) != "c/a c/more/d c/same c/sub/b" || !slices.Equal(plan.Warnings, want) {
		t.Errorf("listed %s with the warnings %q", paths(plan), plan.Warnings)
	}
}

func TestSplitsAreEvenForHugeAndTinyFiles(t *testing.T) {
	files := map[string]string{"huge": strings.Repeat("word ", 1000)}
	for i := range 3000 {
		files[fmt.Sprintf("tiny/%d", i)] = "word"
	}
	inFolder(t, files)
	must(t, os.Truncate("huge", 1<<30))
	for _, argument := range []string{"huge", "tiny"} {
		plan := listed(t, source.Options{}, argument)
		for split := range plan.Splits() {
			if plan.SplitBytes(split) > plan.Bytes()/60 {
				t.Fatalf("%s: split %d has %d of %d bytes", argument, split, plan.SplitBytes(split), plan.Bytes())
			}
		}
		if plan.Splits() > 1100 {
			t.Errorf("%s has %d splits", argument, plan.Splits())
		}
	}
	if plan := listed(t, source.Options{}, "tiny/1", "tiny/2"); plan.Splits() != 2 {
		t.Errorf("two files have %d splits, so a second rank would idle", plan.Splits())
	}
}

func TestCopiesRepeatTheInputInOrder(t *testing.T) {
	inFolder(t, map[string]string{"a": "one\ntwo\n", "b": "three\n"})
	for _, options := range []source.Options{{Copies: 3, SplitSize: 3}, {Copies: 2}, {Copies: 1001}} {
		plan := listed(t, options, "a", "b")
		if got := mustRead(t, plan, chunk.Lines).text(); got != strings.Repeat("one\ntwo\nthree\n", options.Copies) || plan.Splits() > 100 {
			t.Errorf("%d copies give %d bytes in %d splits", options.Copies, len(got), plan.Splits())
		}
		number, size := 0, int64(0)
		for split := range plan.Splits() {
			size += plan.SplitBytes(split)
			for _, piece := range plan.Pieces(split) {
				if number++; piece.Number != number-1 {
					t.Fatalf("piece %d has the number %d", number-1, piece.Number)
				}
			}
		}
		if number != plan.PieceCount() || size != plan.Bytes() {
			t.Errorf("found %d of %d pieces and %d of %d bytes", number, plan.PieceCount(), size, plan.Bytes())
		}
	}
}

func TestJoinedPlansKeepTheirHomes(t *testing.T) {
	inFolder(t, map[string]string{"a": "one\ntwo\n", "b": "six\n"})
	options := source.Options{SplitSize: 4}
	plan := source.Join([]*source.Plan{listed(t, options, "a"), nil, listed(t, options, "b")}, options)
	homes := []int{plan.Home(0), plan.Home(1), plan.Home(2), listed(t, options, "a").Home(0)}
	if got := mustRead(t, plan, chunk.Lines).text(); got != "one\ntwo\nsix\n" || !slices.Equal(homes, []int{0, 0, 2, -1}) {
		t.Errorf("read %q with the homes %v", got, homes)
	}
}
