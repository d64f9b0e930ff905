package input

import (
	"bytes"
	"unicode"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/list"
)

// NoWords is the topic of the warning that NoWordsIn gives.
const NoWords = "no words"

// NoWordsIn returns the warning for a file that gave no words.
func NoWordsIn(file string) string {
	return file + " gave no words; if it has some, check --field, --input-format and --strip-markup"
}

// hasWords stands in for the word rules, which all agree on a text without letters, digits or pictures.
func hasWords(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.In(r, unicode.N, unicode.So) })
}

// noteWords warns of a file without words, unless it is blank. That of a cut file is left to the tally.
func (r *Reader) noteWords(in *format.Input, hasWords bool) {
	switch {
	case r.plan.Options.AsWritten || r.plan.Options.Raw:
	case !in.First || !in.Last:
		in.Tally.NoteWords(in.Name, hasWords)
	case !hasWords && (!in.IsHeadWhole() || len(bytes.TrimSpace(in.Head())) > 0):
		in.Warn(NoWords, func() string { return NoWordsIn(in.Name) })
	}
}

// doubtText warns of a file that is read as one text where records were expected.
func doubtText(in *format.Input) {
	switch {
	case in.Request.Format != "":
	case !in.Request.AsWritten && json.Resembles(in.Part):
		in.Warn("JSON as text", func() string {
			return in.Name + " looks like JSON but is read as plain text; --input-format json reads its records"
		})
	case in.Named:
	case in.Request.IsTextNamed:
		in.Warn("no records", func() string {
			return in.Name + " has no records, so all its text is read despite " + in.Request.Fields[0].Flag
		})
	case in.IsMember() && in.Tally.Card == "" && list.IsCard(in.Name):
		in.Tally.Card = in.Name
	}
}
