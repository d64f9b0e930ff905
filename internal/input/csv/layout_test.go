package csv

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
)

// show returns the header and rows of a table as "a|b / 1|2", with each fault
// in place of its row.
func show(from *reader) string {
	rows := []string{strings.Join(from.layout.Columns, "|")}
	for {
		row, err := next(from)
		if err == nil {
			rows = append(rows, strings.Join(cellsOf(row), "|"))
			continue
		}
		if !errors.Is(err, io.EOF) {
			rows = append(rows, err.Error())
		}
		if !record.IsBadRow(err) {
			return strings.Join(rows, " / ")
		}
	}
}

func next(from *reader) (*record.Row, error) {
	if from.row.Ahead == 0 {
		return from.Next()
	}
	from.row.Skip(1)
	return &from.row, nil
}

func openText(text string, options format.Options) (*reader, error) {
	rows := new(reader)
	_, err := rows.openWhole("t", strings.NewReader(text), options)
	return rows, err
}

func open(t *testing.T, text string, options format.Options) *reader {
	t.Helper()
	rows, err := openText(text, options)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return rows
}

func TestOneTableAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"k,v\na,1\nb,2\n", "k\tv\r\na\t1\r\nb\t2", "k;v\ra;1\rb;2\r", "k|v\na|1\nb|2\n\x1a",
		"\n\nk,v\n\n,\na,1\n  \nb,2\n,,,\n", ` "k" , v ` + "\n\"a\",\"1\"\nb, \"2\"\n",
		"# by \"me, 2024\n# more, and more\nk,v\na,1\nb,2\n", "# k,v\na,1\nb,2\n", "sep=:\nk:v\na:1\nb:2\n",
		"Sales\n\nk,v\na,1\nb,2\n", "Sales;\n;\nk;v\na;1\nb;2\n", "Sales, by key\nk;v\na;1\nb;2\n",
		"k,v,,\na,1,,\nb,2,,\n", "k,v,\na,1\nb,2\n", "k,v\na,1,\nb,2,,\n",
	} {
		for _, need := range [][]string{nil, {"K", "v"}, {"1", "2"}} {
			reader := open(t, text, format.Options{Need: need})
			if got := show(reader); got != "k|v / a|1 / b|2" || reader.layout.Doubt != "" {
				t.Errorf("%q, needing %q: got %q, doubt %q", text, need, got, reader.layout.Doubt)
			}
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		text    string
		options format.Options
		want    string
		doubt   string
	}{
		{"k;v\na;1,5\nb;2,5\n", format.Options{}, "k|v / a|1,5 / b|2,5", ""},
		{"# note\na;1,5\nb;2,5\n", format.Options{NoHeader: true}, "1|2 / a|1,5 / b|2,5", ""},
		{"#f00,1\n#0f0,2\n", format.Options{NoHeader: true}, "1|2 / #f00|1 / #0f0|2", ""},
		{"#,name\n1,a\n#2,b\n", format.Options{}, "#|name / 1|a / #2|b", ""},
		{",v\n0,5\n", format.Options{}, "|v / 0|5", ""},
		{"Sales, by key\nk,v\na,1\n", format.Options{Need: []string{"k"}}, "k|v / a|1", ""},
		{"from:,me\nk,v,w\na,1,2\nb,3,4\n", format.Options{}, "k|v|w / a|1|2 / b|3|4", "t:1: this row is skipped"},
		{"a,1\nb,2\n", format.Options{}, "a|1 / b|2", "t:1: the first row looks like data"},
		{"x,red\ny,red\n", format.Options{}, "x|red / y|red", "--no-header"},
		{"land,2019\nx,5\n", format.Options{Need: []string{"land", "2019"}}, "land|2019 / x|5", ""},
		{"k\na b\n", format.Options{}, "k / a b", ""},
		{"k\nDoe, J\nRoe, R\n", format.Options{Need: []string{"K"}}, "k / Doe, J / Roe, R", ""},
		{"k,v\na,\n", format.Options{Need: []string{""}}, "k|v / a|", ""},
		{"k,v\n", format.Options{}, "k|v", ""},
		{"", format.Options{}, "", ""},
		{"k\tv\n\"a\t1\n", format.Options{NoQuotes: true}, "k|v / \"a|1", ""},
		{"k,v\n\"a\n\",1\nb\nc,3\n", format.Options{}, "k|v / a\n|1 / t:4: the row has only 1 of the table's 2 columns / c|3", ""},
		{"k,v\na,1,5\n", format.Options{}, "k|v / t:2: the row has 3 cells but the table has 2 columns; a cell that holds ',' must be in quotes", ""},
		{"k,v\na,\nb,\nc,d,\n", format.Options{}, "k|v / a| / b| / t:4: the row has 3 cells but the table has 2 columns; a cell that holds ',' must be in quotes", ""},
		{"k,v\n\"a,1\nb,2\n\"c\",3\nd,4\n", format.Options{}, "k|v / t:2: " + errRunaway.Error() + "; if the file does not quote its cells, use --no-quotes", ""},
	} {
		reader := open(t, c.text, c.options)
		if got := show(reader); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
		if doubt := reader.layout.Doubt; !strings.Contains(doubt, c.doubt) || (doubt == "") != (c.doubt == "") {
			t.Errorf("%q: the doubt is %q, want %q", c.text, doubt, c.doubt)
		}
	}
}

func TestDecimalMarks(t *testing.T) {
	for text, want := range map[string]float64{
		"v;w\n1,234;0\n2,5;0\n": 1.234, "v;w\n1.234;0,5\n": 1234, "v;w\n1.234;5\n": 1.234,
		"v,w\n\"1,234\",0.5\n": 1234, "v,w\n1.234,\"1,2\"\n": 1.234, "v;w\n1,234;5\n": 0,
	} {
		row, _ := open(t, text, format.Options{}).Next()
		if got, err := row.Float(0); got != want || record.IsBadRow(err) != (want == 0) {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add("# c\nTitle\nk;v;;\na;1,5;;\n", false)
	f.Add("sep=,\n#a,\"b\n\"\n", true)
	f.Fuzz(func(t *testing.T, text string, noHeader bool) {
		reader, err := openText(text, format.Options{NoHeader: noHeader, Need: []string{"k"}})
		for err == nil || record.IsBadRow(err) {
			var row *record.Row
			if row, err = next(reader); err == nil && row.Len() != len(reader.layout.Columns) {
				t.Fatalf("%q: a row of %d cells under %d columns", text, row.Len(), len(reader.layout.Columns))
			}
		}
	})
}
