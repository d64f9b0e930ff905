package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/record"
)

// Tally is what reading some splits has met, of which only the whole input can
// tell. Checkpoints store it. Its zero value is ready.
type Tally struct {
	Documents int64            `json:"documents,omitempty"` // or rows, that pass --where
	Files     map[string]int64 `json:"files,omitempty"`     // by format

	Missed map[string]string `json:"missed,omitempty"` // fields that some record lacks, and the flag of each
	Found  map[string]bool   `json:"found,omitempty"`  // the wanted fields that some record has
	Others map[string]bool   `json:"others,omitempty"` // fields that there are, for a message

	HasWords map[string]bool `json:"has_words,omitempty"` // by the name of a file that is cut
	Card     string          `json:"card,omitempty"`      // a README that was read in an archive
	Filtered bool            `json:"filtered,omitempty"`  // by --where
}

// mostOthers bounds Others, since field names may really be data.
const mostOthers = 200

func set[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// AddFiles counts files of a format.
func (t *Tally) AddFiles(format string, n int64) { set(&t.Files, format, t.Files[format]+n) }

// Find notes that a record has a wanted field.
func (t *Tally) Find(name string) { set(&t.Found, name, true) }

// Miss notes that a record lacks a wanted field, and which it has.
func (t *Tally) Miss(field Field, others ...string) {
	set(&t.Missed, field.Name, field.Flag)
	for _, name := range others {
		if len(t.Others) < mostOthers {
			set(&t.Others, name, true)
		}
	}
}

// NoteWords notes whether a piece of a file has words.
func (t *Tally) NoteWords(file string, hasWords bool) {
	set(&t.HasWords, file, hasWords || t.HasWords[file])
}

// Add adds the tally of other splits.
func (t *Tally) Add(other *Tally) {
	t.Documents += other.Documents
	for format, n := range other.Files {
		t.AddFiles(format, n)
	}
	t.addFindings(other)
}

// AddPass adds the tally of another pass over the same splits, or over some of them.
func (t *Tally) AddPass(other *Tally) {
	t.Documents = max(t.Documents, other.Documents)
	for format, n := range other.Files {
		set(&t.Files, format, max(t.Files[format], n))
	}
	t.addFindings(other)
}

func (t *Tally) addFindings(other *Tally) {
	for name := range other.Found {
		t.Find(name)
	}
	for name, flag := range other.Missed {
		t.Miss(Field{Name: name, Flag: flag}, slices.Sorted(maps.Keys(other.Others))...)
	}
	for file, hasWords := range other.HasWords {
		t.NoteWords(file, hasWords)
	}
	t.Card = cmp.Or(min(t.Card, other.Card), t.Card, other.Card)
	t.Filtered = t.Filtered || other.Filtered
}

// Check returns the error for a field that nothing has.
func (t *Tally) Check() error {
	for _, name := range slices.Sorted(maps.Keys(t.Missed)) {
		if !t.Found[name] {
			return fault.Usagef("no input has the field %q; the fields are %s; name the right one with %s",
				name, record.Columns(slices.Sorted(maps.Keys(t.Others))), t.Missed[name])
		}
	}
	return nil
}

// Wordless returns the cut files in which no piece has words.
func (t *Tally) Wordless() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.HasWords)), func(file string) bool { return t.HasWords[file] })
}

// Doubt returns the warning for a filter that nothing passes, or for a README
// that was read along with records, or "".
func (t *Tally) Doubt() string {
	if t.Filtered && t.Documents == 0 {
		return "nothing passes --where; = needs the very same text, and a number such as 1990 is compared " +
			"only with numbers, so write 1990-01 for dates"
	}
	if t.Card == "" || t.Files["parquet"]+t.Files["arrow"]+t.Files["json"]+t.Files["csv"] == 0 {
		return ""
	}
	return fmt.Sprintf("%s is read as a document, though it may only describe the records beside it; "+
		"--where 'file!=%[1]s' leaves it out", t.Card)
}
