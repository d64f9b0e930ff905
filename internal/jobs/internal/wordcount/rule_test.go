package wordcount

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/words"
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
		var got []string
		work, err := (&RuleFlags{stopwords: path}).Work(func(job *engine.Job, rule *words.Rule) error {
			if job.Comm().Rank() == 1 {
				for word := range rule.NewScanner().Words([]byte("Don't leave THE café a comment")) {
					got = append(got, string(word))
				}
			}
			return nil
		})
		if err == nil {
			err = engine.RunInProcess(t.Context(), 2, engine.Options{}, work)
		}
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got, []string{"leave", "a", "comment"}) {
			t.Errorf("%s: %q are left", name, got)
		}
	}
}
