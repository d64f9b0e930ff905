package clean

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/unpack"
	"github.com/rankfold/rankfold/internal/output"
)

// trial is a job that drops the documents that say DROP.
type trial struct {
	ranks   int
	options engine.Options
	input   input.Options
	failure error // comes after the copy is written
}

func (r trial) run(t *testing.T, folder string, inputs ...string) error {
	r.options.Output.Stdout, r.options.Threads, r.input.WholeDocuments = io.Discard, 2, true
	return engine.RunInProcess(t.Context(), max(r.ranks, 1), r.options, func(job *engine.Job) error {
		plan, err := job.List(inputs, r.input)
		if err != nil {
			return err
		}
		copied, err := (&Options{folder}).Open(job, plan)
		if err != nil {
			return err
		}
		dropped := job.Map(1, plan, engine.Order{}, func(task *engine.Task) (engine.Mapper, error) {
			return dropper{task, input.NewReader(plan, input.Whole, task.Memory(), task)}, nil
		})
		if err := errors.Join(copied.Write(2, dropped), r.failure); err != nil {
			return err
		}
		return job.WriteRows(output.Schema{}, func(*output.Rows) error { return nil })
	})
}

type dropper struct {
	task *engine.Task
	*input.Reader
}

func (dropper) Flush() error { return nil }

func (d dropper) Map(split int) error {
	for document, err := range d.Documents(split) {
		if err != nil {
			return err
		}
		if text, _ := document.Next(); bytes.Contains(text, []byte("DROP")) {
			d.task.Emit(document.ID.Append(nil), nil)
			d.task.Emit(document.ID.Append(nil), []byte("again"))
		}
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFiles(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// readFiles shows a compressed file as its kind and its content.
func readFiles(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := must(os.ReadFile(filepath.Join(folder, name)))
		if kind := unpack.KindOf(content); kind != unpack.Text {
			unpacker := unpack.Decompressor{Budget: memory.NewBudget(1 << 30)}
			defer unpacker.Close()
			content = append([]byte(kind), must(io.ReadAll(must(unpacker.Open(kind, bytes.NewReader(content)))))...)
		}
		files[name] = string(content)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func packed(kind unpack.Kind, text string) string {
	var stored strings.Builder
	packer := must(newPacker(kind, &stored))
	must(io.WriteString(packer, text))
	must(0, packer.Close())
	return stored.String()
}

// records returns a file with some records to drop, and the file without them.
func records(random *rand.Rand, head, layout string, others ...string) (all, kept string) {
	all, kept = head, head
	for i := range 150 {
		word, end := []string{"DROP", "café"}[random.IntN(2)], []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		record := strings.ReplaceAll(fmt.Sprintf(layout, i, word), "¶", end)
		if all += record; word != "DROP" {
			kept += record
		}
		if other := random.IntN(8); other < len(others) {
			all, kept = all+others[other], kept+others[other]
		}
	}
	return all, kept
}

func TestTextKeepsEveryOtherByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	files, want := map[string]string{}, map[string]string{}
	const line, row = `{"id": %d, "lang":"en", "text":"a %s",  "n":1.50}¶`, `%d,en,"a ""%s"",¶¶b"¶`
	odd := []string{" \n", "broken\n", `{"lang":"de","text":"DROP"}` + "\n"}
	files["a.jsonl"], want["a.jsonl"] = records(random, "\ufeff", line, odd...)
	files["deep/er/b.csv"], want["deep/er/b.csv"] = records(random, "\ufeff# note\nid,lang,text\r\n", row,
		" \n", "1\n", "1,de,DROP\n")
	for _, kind := range []unpack.Kind{unpack.Gzip, unpack.Zstd, unpack.Bzip2, unpack.Xz} {
		name := string(kind) + ".jsonl"
		all, kept := records(random, "", line, odd...)
		files[name], want[name] = packed(kind, all), string(kind)+kept
		files["none-"+name], want["none-"+name] = packed(kind, `{"lang":"en","text":"DROP"}`), string(kind)
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		name, wide := fmt.Sprint(order, ".csv"), unicode.UTF16(order, unicode.UseBOM).NewEncoder()
		all, kept := records(random, "id,lang,text\n", row, "1,en,\u0a0d\u0d0a\n")
		files[name], want[name] = must(wide.String(all)), must(wide.String(kept))
	}
	long := `{"about":"` + strings.Repeat("x", 150_000) + `","lang":"en","text":"%s"}` + "\n"
	files["late.json"], want["late.json"] = fmt.Sprintf(long+long+long, "a", "DROP", "b"), fmt.Sprintf(long+long, "a", "b")
	files["latin.csv"], want["latin.csv"] = "lang,text\nen,DROP\nen,caf\xe9", "lang,text\nen,caf\xe9"
	files["whole.jsonl"], want["whole.jsonl"] = packed(unpack.Xz, `{"text":"a"}`), `xz{"text":"a"}`
	files["lang=en/kept.txt"], want["lang=en/kept.txt"], files["lang=en/gone.txt"] = "a", "a", "DROP"
	files["settings.json"], files["picture.png"], files["empty.csv"], want["empty.csv"] = "{\n}", "\x89PNG", "", ""
	corpus := writeFiles(t, files)
	for ranks, splitSize := range map[int]memory.Size{1: 0, 3: 700} {
		r := trial{ranks: ranks, options: engine.Options{SplitSize: splitSize}}
		r.input.Where, r.input.Table.SkipBadRows = []string{"lang=en"}, true
		if ranks > 1 {
			r.options.Checkpoint = filepath.Join(t.TempDir(), "saved")
		}
		folder := t.TempDir()
		if err := r.run(t, folder, corpus); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, readFiles(t, folder)); diff != "" {
			t.Errorf("%d ranks: %s", ranks, diff)
		}
	}
}

func TestACutTableKeepsItsOtherRows(t *testing.T) {
	all, kept := records(rand.New(rand.NewPCG(3, 4)), "id,text\n", `%d,"%s¶b"¶`, " \n")
	r, folder := trial{ranks: 2, options: engine.Options{SplitSize: 100}, input: input.Options{Field: "text"}}, t.TempDir()
	if err := r.run(t, folder, filepath.Join(writeFiles(t, map[string]string{"a.csv": all}), "a.csv")); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"a.csv": kept}, readFiles(t, folder)); diff != "" {
		t.Error(diff)
	}
}

func TestParquetKeepsItsColumns(t *testing.T) {
	type row struct {
		Text   string           `parquet:"text,zstd"`
		Source string           `parquet:"source,dict,snappy"`
		Flag   *bool            `parquet:"flag"`
		Lists  [][]int32        `parquet:"lists,list"`
		Scores map[string]int64 `parquet:"scores"`
	}
	var all, kept []row
	for i := range 500 {
		next := row{strings.Repeat(fmt.Sprint(i), 5000), "web", nil, [][]int32{{int32(i)}, {}}[:i%3], map[string]int64{"a": 1}}
		if i%4 > 0 {
			next.Flag = new(i%3 == 0)
		}
		if i < 100 || i >= 200 && i%7 == 0 { // a group loses all, one none, and the others some
			next.Text = "DROP"
		} else {
			kept = append(kept, next)
		}
		all = append(all, next)
	}
	var stored strings.Builder
	must(0, parquet.Write(&stored, all, parquet.MaxRowsPerRowGroup(100), parquet.KeyValueMetadata("made", "today")))
	r, folder := trial{ranks: 2, options: engine.Options{SplitSize: 2000}}, t.TempDir()
	if err := r.run(t, folder, writeFiles(t, map[string]string{"a.parquet": stored.String()})); err != nil {
		t.Fatal(err)
	}
	open := func(content string) *parquet.File {
		return must(parquet.OpenFile(strings.NewReader(content), int64(len(content))))
	}
	before, after := open(stored.String()), open(readFiles(t, folder)["a.parquet"])
	if note, _ := after.Lookup("made"); note != "today" || after.Schema().String() != before.Schema().String() {
		t.Errorf("the note is %q, and the schema %s", note, after.Schema())
	}
	if diff := cmp.Diff(kept, must(parquet.ReadFile[row](filepath.Join(folder, "a.parquet")))); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}

func TestRefusalsLeaveAllAsItWas(t *testing.T) {
	files := map[string]string{
		"a/x": "one", "b/x": "two", "c/x/y": "three", "page.html": "<p>a", "list.json": `[{"text":"a"}]`,
		"twice.txt.gz": packed(unpack.Gzip, packed(unpack.Gzip, "a")), "used/notes": "mine",
	}
	t.Chdir(writeFiles(t, files))
	before := readFiles(t, ".")
	overwrite := trial{options: engine.Options{Output: output.Options{Overwrite: true}}}
	for _, c := range []struct {
		trial
		arguments, want string
	}{
		{trial{}, "new a b", "the name x for both a/x and b/x"},
		{trial{}, "new a c", "the name x for both a/x and c/x/y"},
		{trial{}, "new/er page.html", "it is markup"},
		{trial{}, "new list.json", "not JSON Lines"},
		{trial{}, "new twice.txt.gz", "compressed twice"},
		{trial{}, "page.html a", "is a file"},
		{trial{}, "b a", "is not empty"},
		{overwrite, "used a", "holds notes"},
		{overwrite, "a a/x", "would replace the input a/x"},
		{trial{failure: errors.New("late")}, "new a", "late"},
	} {
		arguments := strings.Fields(c.arguments)
		if err := c.run(t, arguments[0], arguments[1:]...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.arguments, err, c.want)
		}
		if diff := cmp.Diff(before, readFiles(t, ".")); diff != "" || len(must(os.ReadDir("."))) != len(files) {
			t.Errorf("%s left %v: %s", c.arguments, must(os.ReadDir(".")), diff)
		}
	}
	if err := overwrite.run(t, "b", "a"); err != nil || readFiles(t, "b")["x"] != "one" {
		t.Errorf("an earlier copy became %v: %v", readFiles(t, "b"), err)
	}
}

func TestRanksCopyOnlyWhatTheyReach(t *testing.T) {
	list := func() *input.Plan {
		folder := writeFiles(t, map[string]string{"a": "1", "b": "2", "c": "3", "d": "4"})
		return must(input.List(t.Context(), []string{folder}, input.Options{}))
	}
	ranks := func(shares []share) (text string) {
		for _, share := range shares {
			text += fmt.Sprint(share.rank)
		}
		return text
	}
	leaders := []int{0, 1, 0, 1}
	if got := ranks(divide(list(), leaders, []int{0, -1, 0, -1})); got != "0022" {
		t.Errorf("where one host sees the folder, the ranks are %s", got)
	}
	if got := ranks(divide(input.Join([]*input.Plan{list(), list()}), leaders, leaders)); got != "00221133" {
		t.Errorf("where each host has its own files, the ranks are %s", got)
	}
}
