// Package words decides what a word is: the rules behind --words, --language, --keep-case,
// --stopwords and --stem, which all word jobs share. docs/words.md and docs/languages.md state them.
package words

import (
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
)

type kind uint8

const (
	standardRule kind = iota
	unicodeRule
	spaceRule
	patternRule
	verbatimRule
)

// Rule says how text is cut into words and how they are folded. It is safe for
// concurrent use.
type Rule struct {
	name      string
	kind      kind
	pattern   *pattern
	keepCase  bool
	stopwords map[string]struct{}

	language string
	tailoring
	algorithm  algorithm // of the stemmer, or nil
	icuVersion string
}

// Standard returns the default rule.
func Standard() *Rule { return &Rule{name: "standard"} }

func parseRule(name string) (*Rule, error) {
	switch name {
	case "", "standard":
		return Standard(), nil
	case "uax29":
		return &Rule{name: name, kind: unicodeRule}, nil
	case "verbatim":
		return &Rule{name: name, kind: verbatimRule, keepCase: true}, nil
	case "space":
		return &Rule{name: name, kind: spaceRule}, nil
	}
	expression, found := strings.CutPrefix(name, "regex:")
	if !found || expression == "" {
		return nil, fault.Usagef("--words %q is not a rule; use standard, verbatim, uax29, space or regex:PATTERN", name)
	}
	compiled, err := compilePattern(expression)
	if err != nil {
		return nil, fault.Usagef("--words regex: %v; the syntax is RE2's, without look-around or back-references", err)
	}
	return &Rule{name: name, kind: patternRule, pattern: compiled}, nil
}

// Tokens is a way to cut text, by its bytes alone, into pieces that no word crosses.
// Package tokens has the details.
type Tokens uint8

// The kinds of token.
const (
	NoTokens Tokens = iota
	StandardTokens
	SpacedTokens
	VerbatimTokens
)

// Tokens returns the tokens in which the rule finds the same words as in their text.
func (r *Rule) Tokens() Tokens {
	switch {
	case r.kind == spaceRule:
		return SpacedTokens
	case r.kind == verbatimRule, r.joiner == &gershayim: // which needs " inside a token
		return VerbatimTokens
	case r.kind == standardRule && !r.dictionary:
		return StandardTokens
	}
	return NoTokens
}

// LowersASCII reports whether every ASCII capital is folded to its small ASCII letter.
func (r *Rule) LowersASCII() bool { return !r.keepCase && !r.dotlessI }

// GPUObstacle names the flag that keeps a GPU from counting for the rule, or returns "".
// A GPU counts standard tokens, lowered unless KeepsCase, and leaves their words to a Scanner.
func (r *Rule) GPUObstacle() string {
	switch {
	case r.kind != standardRule:
		return "this --words rule"
	case r.Tokens() != StandardTokens, r.dotlessI && !r.keepCase:
		return "--language " + r.language
	}
	return ""
}

// Elides reports whether a word may end in an apostrophe, and so be another when it stands alone.
func (r *Rule) Elides() bool { return r.elides != nil }

// KeepsPlainTokens reports whether every token of ASCII letters, digits and apostrophes
// counts as it is, but for its case.
func (r *Rule) KeepsPlainTokens() bool { return len(r.stopwords) == 0 && !r.Stems() && !r.Elides() }

// ICUVersion returns the version of the library whose dictionaries cut the words, or "".
func (r *Rule) ICUVersion() string { return r.icuVersion }

// UsesDictionary reports whether words depend on their neighbours, so that text must
// not be cut at the end of just any word.
func (r *Rule) UsesDictionary() bool { return r.dictionary }

// Stems reports whether words are counted by their stems.
func (r *Rule) Stems() bool { return r.algorithm != nil }

// Unstemmed returns the rule without its stemmer.
func (r *Rule) Unstemmed() *Rule {
	rule := *r
	rule.algorithm = nil
	return &rule
}

// KeepsCase reports whether capitals stay as they are.
func (r *Rule) KeepsCase() bool { return r.keepCase }

// Fold returns one word as the rule folds it. It does not stem, since the word may be
// a stem already, or the start of a word.
func (r *Rule) Fold(word string) string {
	f := r.newFolder()
	folded, _ := f.fold([]byte(word))
	return string(folded)
}

func (r *Rule) newFolder() folder {
	return folder{
		keepCase: r.keepCase, normalise: r.kind != spaceRule && r.kind != verbatimRule,
		dotlessI: r.dotlessI, keepsZWNJ: r.keepsZWNJ,
	}
}
