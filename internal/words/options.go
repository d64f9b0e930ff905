package words

import (
	"fmt"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/words/icu"
)

// Options choose a Rule. The zero value is the default rule.
type Options struct {
	Words    string
	Language string
	KeepCase bool
	Stem     bool
}

// Rule returns the rule that the options describe.
func (o Options) Rule() (*Rule, error) {
	rule, err := parseRule(o.Words)
	if err != nil {
		return nil, err
	}
	rule.keepCase = rule.keepCase || o.KeepCase
	if rule.language, err = languageCode(o.Language); err != nil {
		return nil, err
	}
	if o.Stem {
		if rule.keepCase {
			return nil, fault.Usagef("--stem needs words in small letters, so it goes with neither --keep-case nor --words verbatim")
		}
		if rule.algorithm, err = algorithmFor(rule.language); err != nil {
			return nil, err
		}
	}
	if err := rule.tailor(tailorings[rule.language]); err != nil {
		return nil, err
	}
	return rule, nil
}

func (r *Rule) tailor(t tailoring) (err error) {
	if r.kind != standardRule {
		if t.dictionary {
			return fault.Usagef("--language %s cuts words by the standard rule and a dictionary; drop --words", r.language)
		}
		t = tailoring{dotlessI: t.dotlessI, keepsZWNJ: t.keepsZWNJ} // only its folding
	}
	if r.tailoring = t; t.dictionary {
		if r.icuVersion, err = icu.Version(); err != nil {
			return fmt.Errorf("--language %s needs the ICU library, but %w", r.language, err)
		}
	}
	return nil
}
