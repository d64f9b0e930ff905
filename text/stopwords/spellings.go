package stopwords

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// otherSpellings returns the ways in which people write a word of a list that was made
// for text which a search engine has simplified.
func otherSpellings(code, word string) []string {
	switch code {
	case "ca": // its list has "l'hi", but not the "l" that stops "l'"
		if elided, rest, found := strings.Cut(word, "'"); found && len(elided) == 1 {
			return []string{elided, rest}
		}
	case "el":
		return greekSpellings(word)
	case "fa":
		persian := strings.NewReplacer("ي", "ی", "ك", "ک").Replace(word)
		if rest, found := strings.CutPrefix(persian, "ا"); found {
			return []string{persian, "آ" + rest}
		}
		return []string{persian}
	case "ro":
		return []string{strings.NewReplacer("ş", "ș", "ţ", "ț").Replace(word)}
	}
	return nil
}

// greekSpellings puts back the last ς, and the accent on each vowel that might have it.
func greekSpellings(word string) []string {
	if stem, found := strings.CutSuffix(word, "σ"); found {
		word = stem + "ς"
	}
	spellings := []string{word}
	for at, r := range word {
		if strings.ContainsRune("αεηιουω", r) {
			end := at + len(string(r))
			spellings = append(spellings, norm.NFC.String(word[:end]+"\u0301"+word[end:]))
		}
	}
	return spellings
}
