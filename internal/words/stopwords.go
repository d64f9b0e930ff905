package words

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Stops reports whether a folded word, before any stemming, is a stop word.
func (r *Rule) Stops(word []byte) bool {
	if len(r.stopwords) == 0 {
		return false
	}
	_, found := r.stopwords[string(word)]
	return found
}

// Without returns the rule with the stop words in a file's text, which it cuts and folds
// as it does any other. It skips comments: the lines that start with "#" and a space.
func (r *Rule) Without(list []byte) *Rule {
	var folded []string
	scanner := r.Unstemmed().NewScanner()
	for line := range bytes.FieldsFuncSeq(list, isLineEnd) {
		if bytes.HasPrefix(line, []byte("# ")) {
			continue
		}
		for word := range scanner.Words(line) {
			folded = append(folded, string(word))
		}
	}
	return r.stopping(folded)
}

// WithoutWords returns the rule with stop words that it only folds, so that a list made
// for another rule stops no part of its words. Each also counts with a first capital.
func (r *Rule) WithoutWords(list []string) *Rule {
	var folded []string
	for _, word := range list {
		folded = append(folded, r.Fold(word))
		if first, size := utf8.DecodeRuneInString(word); r.keepCase {
			folded = append(folded, r.Fold(string(r.capital(first))+word[size:]))
		}
	}
	return r.stopping(folded)
}

func (r *Rule) capital(small rune) rune {
	if r.dotlessI {
		return unicode.TurkishCase.ToTitle(small)
	}
	return unicode.ToTitle(small)
}

func (r *Rule) stopping(folded []string) *Rule {
	rule := *r
	rule.stopwords = map[string]struct{}{}
	for _, word := range folded {
		rule.stopwords[word] = struct{}{}
		if r.elides != nil { // lists write l' as l, and by itself it is cut so
			word = strings.TrimSuffix(word, "'")
			rule.stopwords[word], rule.stopwords[word+"'"] = struct{}{}, struct{}{}
		}
	}
	return &rule
}
