// Package words decides what a word is: the rules behind --words, --keep-case
// and --stopwords, which all word jobs share. docs/words.md states them.
package words

import (
	"fmt"
	"maps"
	"slices"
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

// IsStandard reports whether the rule cuts text as the default rule does.
func (r *Rule) IsStandard() bool { return r.kind == standardRule }

// CutsAtSpaces reports whether the rule is --words space.
func (r *Rule) CutsAtSpaces() bool { return r.kind == spaceRule }

// IsVerbatim reports whether the rule is --words verbatim.
func (r *Rule) IsVerbatim() bool { return r.kind == verbatimRule }

// KeepsCase reports whether capitals stay as they are.
func (r *Rule) KeepsCase() bool { return r.keepCase }

// Stops reports whether a folded word is a stop word.
func (r *Rule) Stops(word []byte) bool {
	if len(r.stopwords) == 0 {
		return false
	}
	_, found := r.stopwords[string(word)]
	return found
}

// Fold returns one word in the form in which the rule counts it.
func (r *Rule) Fold(word string) string {
	f := r.newFolder()
	folded, _ := f.fold([]byte(word))
	return string(folded)
}

func (r *Rule) newFolder() folder {
	return folder{keepCase: r.keepCase, normalise: r.kind != spaceRule && r.kind != verbatimRule}
}

// Fingerprint describes everything about the rule that changes a result.
func (r *Rule) Fingerprint() string {
	return fmt.Sprintf("%q %t %q", r.name, r.keepCase, slices.Sorted(maps.Keys(r.stopwords)))
}
