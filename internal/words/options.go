package words

import (
	"bytes"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/input/source"
)

// Options are the flags that choose a Rule. The zero value is the default rule.
type Options struct {
	Words     string
	KeepCase  bool
	Stopwords string
}

// AddFlags declares the flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Words, "words", "standard", "the word `RULE`: standard, uax29, space or regex:PATTERN")
	flags.BoolVar(&o.KeepCase, "keep-case", false, "count Dog and dog apart")
	flags.StringVar(&o.Stopwords, "stopwords", "", "leave out the words in `FILE`")
}

// Rule returns the rule that the options describe.
func (o Options) Rule() (*Rule, error) {
	rule, err := parseRule(o.Words)
	if err != nil {
		return nil, err
	}
	rule.keepCase = o.KeepCase
	if o.Stopwords == "" {
		return rule, nil
	}
	list, err := source.ReadFile(o.Stopwords)
	if err != nil {
		return nil, fmt.Errorf("--stopwords: %w", err)
	}
	rule.stopwords = listedWords(rule, list)
	return rule, nil
}

// listedWords cuts and folds a list as the rule does text. It skips comments,
// which are the lines that start with "#" and a space.
func listedWords(rule *Rule, list []byte) map[string]struct{} {
	listed := map[string]struct{}{}
	scanner := rule.NewScanner()
	for line := range bytes.FieldsFuncSeq(list, isLineEnd) {
		if bytes.HasPrefix(line, []byte("# ")) {
			continue
		}
		for word := range scanner.Words(line) {
			listed[string(word)] = struct{}{}
		}
	}
	return listed
}
