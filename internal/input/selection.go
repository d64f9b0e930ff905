package input

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/input/where"
)

// Selection holds --where and --path-fields as they were written, which their flags have checked.
type Selection struct {
	Where      []string
	PathFields string
}

// AddFlags declares the two flags.
func (s *Selection) AddFlags(flags *pflag.FlagSet) {
	defer usage.Inputs.Begin(flags)()
	flags.Var(whereValue{s}, "where",
		"read only what meets the `CONDITION`, such as lang=en, 'year>=1990' or 'url~\\.org/'; may be repeated")
	flags.Var(pathFieldsValue{s}, "path-fields",
		"take fields from each file's path by the named groups of `REGEX`, such as '(?P<year>\\d{4})'")
}

func (s *Selection) conditions() (conditions []*where.Condition) {
	for _, text := range s.Where {
		condition, _ := where.Parse(text)
		conditions = append(conditions, condition)
	}
	return conditions
}

// pattern is nil without --path-fields.
func (s *Selection) pattern() *regexp.Regexp {
	if s.PathFields == "" {
		return nil
	}
	return regexp.MustCompile(s.PathFields)
}

type whereValue struct{ *Selection }

func (whereValue) Type() string     { return "condition" }
func (v whereValue) String() string { return strings.Join(v.Where, " and ") }

func (v whereValue) Set(text string) error {
	if _, err := where.Parse(text); err != nil {
		return err
	}
	v.Where = append(v.Where, text)
	return nil
}

type pathFieldsValue struct{ *Selection }

func (pathFieldsValue) Type() string     { return "regex" }
func (v pathFieldsValue) String() string { return v.PathFields }

func (v pathFieldsValue) Set(text string) error {
	pattern, err := regexp.Compile(text)
	switch {
	case err != nil:
		return err
	case !slices.ContainsFunc(pattern.SubexpNames(), func(name string) bool { return name != "" }):
		return errors.New(`it has no named group, such as (?P<year>\d{4})`)
	case v.PathFields != "":
		return errors.New("give it once, with a named group for each field")
	}
	v.PathFields = text
	return nil
}
