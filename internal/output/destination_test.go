package output

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

func expectError(t *testing.T, err error, kind fault.Kind, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || fault.KindOf(err) != kind {
		t.Errorf("got the error %v, want one of kind %d with %q", err, kind, text)
	}
}

func TestWhatIsOnDiskAfterwards(t *testing.T) {
	parts := func(folder string, others tree) tree {
		others[folder+"part-00000"], others[folder+"part-00001"], others[folder+"_SUCCESS"] = "0\n", "1\n", ""
		return others
	}
	longName := strings.Repeat("é", 125)
	for name, c := range map[string]struct {
		before, after tree
		options       Options
		refusal       string
	}{
		"a new file":      {options: Options{Path: "out"}, after: tree{"out": "0\n1\n"}},
		"a long name":     {options: Options{Path: longName}, after: tree{longName: "0\n1\n"}},
		"an earlier file": {options: Options{Path: "out"}, before: tree{"out": "much longer"}, after: tree{"out": "0\n1\n"}},
		"a new folder":    {options: Options{Path: "a/b/out/"}, after: parts("a/b/out/", tree{})},
		"an empty folder": {options: Options{Path: "out"}, before: tree{"out/": ""}, after: parts("out/", tree{})},
		"whole parts":     {options: Options{Path: "a/out/", WholeParts: true}, after: parts("a/out/", tree{})},
		"this folder":     {options: Options{Path: "."}, after: parts("", tree{})},
		"local parts":     {options: Options{Path: "out/", Local: true}, after: parts("out/", tree{})},
		"overwriting": {
			options: Options{Path: "out/", Overwrite: true},
			before:  tree{"out/part-00007.csv": "old", "out/_SUCCESS": "", "out/notes": "mine", "out/part-two/x": "mine"},
			after:   parts("out/", tree{"out/notes": "mine", "out/part-two/x": "mine"}),
		},
		"a killed run's file":   {options: Options{Path: "out"}, before: tree{".out.rankfold-partial/X/out": "0"}, after: tree{"out": "0\n1\n"}},
		"a killed run's folder": {options: Options{Path: "out/"}, before: tree{"out/.rankfold-partial/X/part-00000": "0"}, after: parts("out/", tree{})},

		"an occupied folder":        {options: Options{Path: "out/"}, before: tree{"out/.notes": ""}, refusal: "out/ is not empty; name another, or add --overwrite"},
		"a folder that must be new": {options: Options{Path: "out/", NewFolder: true}, before: tree{"out/": ""}, refusal: "out/ already exists"},
		"a missing folder":          {options: Options{Path: "no/out"}, before: tree{}, refusal: "the folder no does not exist"},
		"a file as a folder":        {options: Options{Path: "out/"}, before: tree{"out": "mine"}, refusal: "cannot write out/: not a directory"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			c.before.write(t)
			job := testJob{ranks: 2, options: c.options, fill: oneRowEach}
			if c.refusal == "" {
				job.mustRun(t)
				c.after.expectAt(t, ".")
				return
			}
			job.fill = func(int, *Destination) error { return errors.New("refused too late") }
			_, _, err := job.run(t)
			expectError(t, err, fault.Plain, c.refusal)
			c.before.expectAt(t, ".")
		})
	}
}

func TestWrongUsage(t *testing.T) {
	t.Chdir(t.TempDir())
	for refusal, options := range map[string]Options{
		`format "xml"; --format takes tsv, csv, jsonl, parquet`: {Format: "xml"},
		`cannot write the format "mtx"`:                         {Path: "out.mtx"},
		"Parquet is compressed already":                         {Path: "out.parquet.gz"},
		"name the main one with -o FILE":                        {Format: GloVe, JobFormats: []string{GloVe}},
		"not a URL":                                             {Path: "s3://bucket/out/"},
		"has no columns":                                        {Format: JSONLines},
	} {
		_, _, err := testJob{ranks: 2, options: options}.run(t)
		expectError(t, err, fault.Usage, refusal)
	}
	tree{}.expectAt(t, ".")
}

func TestEveryPartHasItsHeaderEvenWhenEmpty(t *testing.T) {
	root := t.TempDir()
	testJob{ranks: 2, options: Options{Path: root, Format: CSV}, schema: Schema{Columns: []Column{{Name: "n", Type: Int}}, Parts: 3}, fill: oneRowEach}.mustRun(t)
	tree{"part-00000.csv": "n\n0\n", "part-00001.csv": "n\n1\n", "part-00002.csv": "n\n", "_SUCCESS": ""}.expectAt(t, root)
}

func TestAFileKeepsItsLinkAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	tree{"real/private": "old"}.write(t)
	must(t, os.Chmod("real/private", 0o600))
	must(t, os.Symlink("real/private", "link"))
	must(t, os.Symlink("real/new", "dangling"))
	for _, link := range []string{"link", "dangling"} {
		testJob{options: Options{Path: link}, fill: oneRowEach}.mustRun(t)
	}
	tree{"private": "0\n", "new": "0\n"}.expectAt(t, "real")
	if info, err := os.Stat("real/private"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is now %v, %v", info, err)
	}
}

func TestANamedPipeStaysAPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o666))
	read := make(chan string)
	go func() {
		content, _ := os.ReadFile(pipe)
		read <- string(content)
	}()
	testJob{ranks: 3, options: Options{Path: pipe}, fill: oneRowEach}.mustRun(t)
	if got := <-read; got != "0\n1\n2\n" {
		t.Errorf("read %q", got)
	}
}

func longPieces(rank int, d *Destination) error {
	rows := d.Piece(rank, 0)
	rows.Raw([]byte(strings.Repeat(strconv.Itoa(rank), 3*longestChunk/2)), 1)
	return rows.Close()
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	testJob{ranks: 3, options: Options{Stdout: writer}, fill: longPieces}.mustRun(t)
	must(t, writer.Close())
}

func TestAFullDevice(t *testing.T) {
	if !disk.Exists("/dev/full") {
		t.Skip("no /dev/full")
	}
	_, _, err := testJob{ranks: 2, options: Options{Path: "/dev/full"}, fill: longPieces}.run(t)
	expectError(t, err, fault.Plain, "cannot write /dev/full: no space left")
}

type brokenSpool struct{ Spool }

func (brokenSpool) WriteTo(io.Writer) (int64, error) { return 0, errors.New("the spill file broke") }

func TestAFailureLeavesEarlierOutputAlone(t *testing.T) {
	before := tree{"file": "old", "folder/part-00000": "old", "folder/_SUCCESS": ""}
	for _, path := range []string{"file", "folder/", "new", "new/folder/"} {
		t.Chdir(t.TempDir())
		before.write(t)
		job := testJob{ranks: 3, options: Options{Path: path, Overwrite: true}, fill: func(rank int, d *Destination) error {
			if whole := d.newSpool; rank == 1 {
				d.newSpool = func() Spool { return brokenSpool{whole()} }
			}
			return longPieces(rank, d)
		}}
		_, _, err := job.run(t)
		expectError(t, err, fault.Plain, "the spill file broke")
		before.expectAt(t, ".")

		var limit syscall.Rlimit
		must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: longestChunk, Max: limit.Max}))
		job.fill = longPieces
		_, _, err = job.run(t)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		expectError(t, err, fault.Plain, "cannot write "+path)
		before.expectAt(t, ".")
	}
}

func TestAnOutputThatIsAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	tree{"in": "", "other": "", "folder/part-00000": "", "folder/notes": ""}.write(t)
	must(t, os.Symlink("in", "link"))
	for _, c := range []struct {
		output, input string
		refused       bool
	}{
		{"in", "./in", true}, {"link", "in", true}, {"in", "link", true}, {"folder/", "folder/part-00000", true},
		{"other", "in", false}, {"new", "in", false}, {"folder/", "folder/notes", false}, {"", "in", false},
	} {
		_, _, err := testJob{options: Options{Path: c.output, Overwrite: true}, fill: func(_ int, d *Destination) error {
			return d.RefuseInputs(maps.All(map[string]uint64{c.input: identify(c.input).inode}))
		}}.run(t)
		if c.refused {
			expectError(t, err, fault.Usage, "would replace the input "+c.input)
		} else {
			must(t, err)
		}
	}
}

func TestAFileAlongsideReplacesNothingOfTheJob(t *testing.T) {
	t.Chdir(t.TempDir())
	tree{"in": "", "folder/part-00000": ""}.write(t)
	must(t, os.Symlink("new", "dangling"))
	must(t, os.Link("in", "hard"))
	for _, c := range []struct{ output, page, refusal string }{
		{"new", "dangling", "--html and -o both name"},
		{"folder/", "folder/part-00000", "--html and -o both name"},
		{"", "./report", "--html and --report both name"},
		{"", "hard", "--html hard would replace the input in"},
	} {
		_, _, err := testJob{options: Options{Path: c.output, Overwrite: true}, fill: func(_ int, d *Destination) error {
			must(t, d.Alongside("--report", "report"))
			if err := d.Alongside("--html", c.page); err != nil {
				return err
			}
			return d.RefuseInputs(maps.All(map[string]uint64{"in": 0}))
		}}.run(t)
		expectError(t, err, fault.Usage, c.refusal)
	}
}

func TestMatrixFormats(t *testing.T) {
	fill := func(rank int, d *Destination) error {
		cells, labels := d.Piece(rank, 0), d.Companion(".vocab", rank, 0)
		cells.Int(int64(rank + 1))
		cells.Int(2)
		cells.Float(0.5)
		cells.EndRow()
		labels.String("word " + strconv.Itoa(rank))
		labels.EndRow()
		return errors.Join(cells.Close(), labels.Close(), d.Companion(".empty", 0, 0).Close())
	}
	const record = "\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\xe0\x3f"
	for format, want := range map[string]string{MatrixMarket: "2\n1 2 0.5\n2 2 0.5\n", GloVe: "2\n\x01" + record + "\x02" + record} {
		root := t.TempDir()
		testJob{
			ranks: 2, fill: fill,
			options: Options{Path: root + "/m", Format: format, JobFormats: []string{format}},
			schema:  Schema{Preamble: func(rows int64) []byte { return []byte(strconv.Itoa(int(rows)) + "\n") }},
		}.mustRun(t)
		tree{"m": want, "m.vocab": "word 0\nword 1\n", "m.empty": ""}.expectAt(t, root)
	}
}
