package input_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/format"
)

type warnings []string

func (w *warnings) Warn(_, message string)      { *w = append(*w, message) }
func (w *warnings) WarnOf(_, _, message string) { *w = append(*w, message) }
func (*warnings) Advance(int64)                 {}
func (*warnings) Skip(input.Skip)               {}
func (*warnings) Digested(int, uint64)          {}
func (*warnings) Fetched(_, _ int64)            {}
func (*warnings) Tally(int) *input.Tally        { return new(input.Tally) }

// reading is what a job sees of a file.
type reading struct {
	documents []string // NAME|TEXT, and |GROUP if there is one
	joined    string   // what Chunks gives
	warnings  warnings
	splits    int
}

func read(t *testing.T, name, stored string, options input.Options) (seen reading, err error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(stored), 0o644); err != nil {
		t.Fatal(err)
	}
	return readArgument(t, name, options)
}

func readArgument(t *testing.T, argument string, options input.Options) (seen reading, _ error) {
	t.Helper()
	plan, err := input.List(context.Background(), []string{argument}, options)
	if err != nil {
		return seen, err
	}
	seen.splits = plan.Splits()
	budget := memory.NewBudget(1 << 30)
	reader := input.NewReader(plan, input.Lines, budget, &seen.warnings)
	defer func() {
		if reader.Close(); budget.Used() != 0 {
			t.Errorf("%d bytes are still held", budget.Used())
		}
	}()
	var lastID []byte
	for split := range plan.Splits() {
		for document, err := range reader.Documents(split) {
			if err != nil {
				return seen, err
			}
			id := document.ID.Append(nil)
			if order := bytes.Compare(id, lastID); order < 0 || (order > 0) != document.First {
				t.Errorf("%s has the ID %v after %v", document.Name(), id, lastID)
			}
			if lastID = id; document.First {
				seen.documents = append(seen.documents, document.Name()+"|")
			}
			text, err := textOf(document)
			if err != nil {
				return seen, err
			}
			if len(document.Group) > 0 {
				text += "|" + string(document.Group)
			}
			seen.documents[len(seen.documents)-1] += text
		}
	}
	silent := input.NewReader(plan, input.Lines, memory.NewBudget(1<<30), nil)
	defer silent.Close()
	for split := range plan.Splits() {
		for chunk, err := range silent.Chunks(split) {
			if err != nil {
				return seen, err
			}
			seen.joined += string(chunk) + "\n"
		}
	}
	return seen, nil
}

func textOf(document *input.Document) (text string, _ error) {
	for {
		chunk, err := document.Next()
		if errors.Is(err, io.EOF) {
			return text, nil
		} else if err != nil {
			return text, err
		}
		_ = chunk[:len(chunk)+input.Slack]
		text += string(chunk)
	}
}

func TestDocumentsOfEachFormat(t *testing.T) {
	const record = `{"text": "a\nb", "meta": {"id": 7}, "by": "Ann"}` + "\n"
	skipping := format.Options{SkipBadRows: true}
	for name, c := range map[string]struct {
		file, stored string
		options      input.Options
		want         []string
		warning      string
	}{
		"text":              {file: "f", stored: "one\ntwo\nthree\n", want: []string{"f|one\ntwo\nthree\n"}},
		"empty":             {file: "f", want: []string{"f|"}},
		"copies":            {file: "f", stored: "a", options: input.Options{Copies: 2}, want: []string{"f|a", "f|a"}},
		"odd name":          {file: "caf\xe9\n", stored: "a", want: []string{"caf\\xE9\n|a"}},
		"records":           {file: "f.jsonl", stored: "\ufeff" + record + "\r\n \n" + record + `{"text": null}`, want: []string{"f.jsonl:1|a\nb", "f.jsonl:2|a\nb", "f.jsonl:3|"}},
		"no records":        {file: "f.jsonl"},
		"by content":        {file: "f", stored: record, want: []string{"f:1|a\nb"}},
		"long first record": {file: "f", stored: `{"a":1,"text":"` + strings.Repeat("a ", 3000) + `"}`, want: []string{"f:1|" + strings.Repeat("a ", 3000)}},
		"a log of JSON":     {file: "f.log", stored: `{"level": 1}`, want: []string{`f.log|{"level": 1}`}, warning: "looks like JSON"},
		"JSON in a text":    {file: "f.txt", stored: record, want: []string{"f.txt|" + record}, warning: "looks like JSON"},
		"fields":            {file: "f.json", stored: record, options: input.Options{Field: "BY", IDField: "meta.id", GroupField: "by"}, want: []string{"7|Ann|Ann"}},
		"exact case wins":   {file: "f.jsonl", stored: `{"text": "a", "Text": "b"}` + "\n" + `{"Text": "b", "text": "a"}`, want: []string{"f.jsonl:1|a", "f.jsonl:2|a"}},
		"array of strings":  {file: "f.jsonl", stored: `{"text": ["a", "b\tc" ]}` + "\n" + `{"text": []}`, want: []string{"f.jsonl:1|a\nb\tc\n", "f.jsonl:2|"}},
		"an array":          {file: "f.json", stored: "[\r\n {\"text\":\n \"a],\\\"\\\\\"}, {\"text\": \"b\"}\n]\n", want: []string{"f.json:1|a],\"\\", "f.json:2|b"}},
		"an empty array":    {file: "f.json", stored: "[ ]"},
		"indented objects":  {file: "f.jsonl", stored: strings.Repeat("{\n \"text\": [\n\"a\"\n]\n}\n", 2), want: []string{"f.jsonl:1|a\n", "f.jsonl:2|a\n"}},
		"a piped array":     {file: "f", stored: `[{"b": "a"}]`, options: input.Options{Field: "b"}, want: []string{"f:1|a"}},
		"through an array":  {file: "f.jsonl", stored: `{"turns": [{"say": "a"}, {}, {"Say": "b"}]}`, options: input.Options{Field: "turns.say"}, want: []string{"f.jsonl:1|a\nb\n"}},
		"a missing field":   {file: "f.jsonl", stored: record + `{"x": 1}`, want: []string{"f.jsonl:1|a\nb", "f.jsonl:2|"}, warning: `has no field "text"`},
		"a bad record":      {file: "f.jsonl", stored: record + `{"text": "x` + "\n" + record, options: input.Options{Table: skipping}, want: []string{"f.jsonl:1|a\nb", "f.jsonl:3|a\nb"}, warning: "skipped f.jsonl:2"},
		"markup in records": {file: "f.jsonl", stored: `{"text": "<b>a</b>&amp;"}`, options: input.Options{StripMarkup: format.On}, want: []string{"f.jsonl:1|a&"}},
		"CSV as text":       {file: "f.csv", stored: "a,b\n1,2\n", want: []string{"f.csv|a,b\n1,2\n"}},
		"a column":          {file: "f.csv", stored: "id;Body\n1;\"a\n\"\"b\"\"\"\n2;\n", options: input.Options{Field: "body"}, want: []string{"f.csv:1|a\n\"b\"", "f.csv:2|"}},
		"named rows":        {file: "f", stored: "id,text,by\n x ,a,Ann\n", options: input.Options{Field: "2", IDField: "id", GroupField: "by"}, want: []string{"x|a|Ann"}},
		"no rows":           {file: "f.csv", options: input.Options{Field: "body"}},
		"a bad row":         {file: "f.csv", stored: "id,text\n1,a\n2,b,c\n3,d\n", options: input.Options{Field: "text", Table: skipping}, want: []string{"f.csv:1|a", "f.csv:3|d"}, warning: "skipped f.csv:3"},
		"HTML":              {file: "f.HTML", stored: "<script>\nx\n</script>a<br\n>b", want: []string{"f.HTML|  a\nb"}},
		"HTML as text":      {file: "f.html", stored: "<p>a", options: input.Options{StripMarkup: format.Off}, want: []string{"f.html|<p>a"}},
		"raw":               {file: "f.jsonl", stored: record, options: input.Options{Raw: true}, want: []string{"f.jsonl|" + record}},
	} {
		for _, c.options.SplitSize = range []int64{0, 5, 40} {
			seen, err := read(t, c.file, c.stored, c.options)
			if diff := cmp.Diff(c.want, seen.documents); diff != "" || err != nil {
				t.Errorf("%s in splits of %d: %v\n%s", name, c.options.SplitSize, err, diff)
			}
			if len(seen.warnings) != min(len(c.warning), 1) || !strings.Contains(strings.Join(seen.warnings, ""), c.warning) {
				t.Errorf("%s in splits of %d warns %q", name, c.options.SplitSize, seen.warnings)
			}
		}
	}
}

func TestWrongRecordsNameTheirPlaceAndCure(t *testing.T) {
	good := strings.Repeat(`{"text": "a"}`+"\r\n", 30)
	for _, c := range []struct{ file, stored, field, want string }{
		{"f.jsonl", good + `{"text": "a`, "", "f.jsonl:31: the line ends inside a JSON record"},
		{"f.jsonl", good + "\noops\n" + good, "", "f.jsonl:32: the record is not a JSON object"},
		{"f.jsonl", good, "body", `f.jsonl:1: the record has no field "body" (it has "text"); name the right one with --field`},
		{"f.jsonl", `{"text": {"en": "a"}}`, "", "as text.NAME"},
		{"f.jsonl", `{"text": [1]}`, "", "an array of something other than strings"},
		{"f.json", `[{"text": "a"},` + "\n", "", "f.json, record 2: the line ends inside a JSON record: the file is cut short"},
		{"f.json", `[{"text": "a"}, "b"]`, "", "f.json, record 2: the record is not a JSON object"},
		{"f.json", "{\n \"body\": \"a\"\n}\n", "", `f.json, record 1: the record has no field "text" (it has "body")`},
		{"f.csv", "id,text\n1,a\n", "body", `the columns are "id", "text"`},
		{"f.csv", "id,text\n1,a\n2,b,c\n", "text", "f.csv:3: the row has 3 cells"},
		{"f.parquet", "PAR1\x15\x00\x15 cut short", "", "f.parquet: it is a Parquet file that is cut short"},
	} {
		for _, size := range []int64{0, 50} {
			if _, err := read(t, c.file, c.stored, input.Options{Field: c.field, SplitSize: size}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%.30q in splits of %d gives %v, want %q", c.stored, size, err, c.want)
			}
		}
	}
}

func TestBigFilesOfRecordsAreSharedOut(t *testing.T) {
	type row struct {
		Text string `json:"text" parquet:"text"`
	}
	var lines, columns bytes.Buffer
	cells := "A title\n\ntext,n\n"
	var texts []string
	writer := parquet.NewGenericWriter[row](&columns, parquet.MaxRowsPerRowGroup(100))
	for i := range 2000 {
		texts = append(texts, fmt.Sprintf("record %d\n\"é\"%s", i, strings.Repeat(" more", i%40)))
		cells += `"` + strings.ReplaceAll(texts[i], `"`, `""`) + "\",1\n"
		_, err := writer.Write([]row{{texts[i]}})
		if err = errors.Join(err, json.NewEncoder(&lines).Encode(row{texts[i]})); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	for name, stored := range map[string]string{"f.jsonl": lines.String(), "f.parquet": columns.String(), "f.csv": cells} {
		var want []string
		for i, text := range texts {
			want = append(want, fmt.Sprintf("%s:%d|%s", name, i+1, text))
		}
		for size, least := range map[int64]int{1 << 30: 1, 20_000: 10} {
			seen, err := read(t, name, stored, input.Options{Field: "text", SplitSize: size, WholeDocuments: true})
			if err != nil || !slices.Equal(seen.documents, want) || seen.splits < least {
				t.Errorf("%s gives %d documents in %d splits, %v", name, len(seen.documents), seen.splits, err)
			}
			if !slices.Equal(strings.Fields(seen.joined), strings.Fields(strings.Join(texts, " "))) {
				t.Errorf("the chunks of %s have other words than its documents", name)
			}
		}
	}
}

func TestAParquetListIsReadAsLinesAndOtherBytesAreRepaired(t *testing.T) {
	type row struct {
		Text [][]string `parquet:"text,list"`
	}
	long := strings.Repeat("word ", 200_000) // so that the column is streamed
	for _, last := range []string{"short", long} {
		var stored bytes.Buffer
		rows := []row{{[][]string{{"a\n\"b\"", "c"}, {"caf\xe9"}}}, {}, {[][]string{{last}}}}
		if err := parquet.Write(&stored, rows, parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain)); err != nil {
			t.Fatal(err)
		}
		seen, err := read(t, "f", stored.String(), input.Options{})
		if want := []string{"f:1|a\n\"b\"\nc\ncafé\n", "f:2|", "f:3|" + last + "\n"}; err != nil || !slices.Equal(seen.documents, want) || !strings.Contains(fmt.Sprint(seen.warnings), "Windows-1252") {
			t.Errorf("read %.40q with %q, %v", seen.documents, seen.warnings, err)
		}
	}
}

func TestJSONInAFolderIsSkippedUnlessItStartsWithTheField(t *testing.T) {
	long := strings.Repeat("x", 5000)
	t.Chdir(t.TempDir())
	for name, stored := range map[string]string{
		"a.json": "[\n {\n  \"text\": \"a\"\n }\n]", "b.json": `{"id": "` + long + `", "text": "b"}`,
		"empty.json": "", "notes.json": "[see", "settings.json": `{"a": "` + long + `"}`, "script.map": `{"a": "` + long + `"}`,
	} {
		if err := os.WriteFile(name, []byte(stored), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, field := range []string{"", "text"} {
		seen, err := readArgument(t, ".", input.Options{Field: field, SplitSize: 1000})
		if err != nil || !slices.Equal(seen.documents, []string{"a.json:1|a", "b.json:1|b"}) || len(seen.warnings) != 4 {
			t.Errorf("read %.20q with %q, %v", seen.documents, seen.warnings, err)
		}
	}
}

func TestHugeRecordsAreRead(t *testing.T) {
	huge := strings.Repeat("word ", 400_000)
	stored := fmt.Sprintf(`{"text": "a"}`+"\n"+`{"text": "%s"}`+"\n"+`{"text": "%[1]s%[1]s"}`+"\n"+`{"text": "b"}`, huge)
	for _, strip := range []format.Switch{format.Off, format.On} {
		seen, err := read(t, "f.jsonl", stored, input.Options{StripMarkup: strip, SplitSize: 1 << 30})
		if want := []string{"f.jsonl:1|a", "f.jsonl:2|" + huge, "f.jsonl:3|" + huge + huge, "f.jsonl:4|b"}; err != nil || !slices.Equal(seen.documents, want) {
			t.Errorf("read %.20q, %v", seen.documents, err)
		}
	}
}
