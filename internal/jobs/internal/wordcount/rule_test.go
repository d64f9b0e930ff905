package wordcount

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestStopwordsAsPeopleSaveThem(t *testing.T) {
	for name, list := range map[string]string{
		"plain":        "# a comment\nThe\ndon't\ncafé\n",
		"one line":     "the, Don’t, CAFÉ",
		"BOM and CRLF": "\ufeffthe\r\ndon't\r\ncafé\r\n",
		"Windows-1252": "the\rdon\x92t\rcaf\xe9",
		"UTF-16":       "\xff\xfet\x00h\x00e\x00\n\x00d\x00o\x00n\x00'\x00t\x00\n\x00c\x00a\x00f\x00\xe9\x00",
	} {
		path := filepath.Join(t.TempDir(), "stop.txt")
		if err := os.WriteFile(path, []byte(list), 0o600); err != nil {
			t.Fatal(err)
		}
		rule, err := (&RuleFlags{stopwords: path}).Rule()
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for word := range rule.NewScanner().Words([]byte("Don't leave THE café a comment")) {
			got = append(got, string(word))
		}
		if !slices.Equal(got, []string{"leave", "a", "comment"}) {
			t.Errorf("%s: %q are left", name, got)
		}
	}
}
