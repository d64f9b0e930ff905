package words

import (
	"bytes"
)

// Options choose a Rule. The zero value is the default rule.
type Options struct {
	Words    string
	KeepCase bool
}

// Rule returns the rule that the options describe.
func (o Options) Rule() (*Rule, error) {
	rule, err := parseRule(o.Words)
	if err != nil {
		return nil, err
	}
	rule.keepCase = rule.keepCase || o.KeepCase
	return rule, nil
}

// Without returns the rule with the stop words in a list, which it cuts and folds
// as it does text. It skips comments: the lines that start with "#" and a space.
func (r *Rule) Without(list []byte) *Rule {
	listed := map[string]struct{}{}
	scanner := r.NewScanner()
	for line := range bytes.FieldsFuncSeq(list, isLineEnd) {
		if bytes.HasPrefix(line, []byte("# ")) {
			continue
		}
		for word := range scanner.Words(line) {
			listed[string(word)] = struct{}{}
		}
	}
	rule := *r
	rule.stopwords = listed
	return &rule
}
