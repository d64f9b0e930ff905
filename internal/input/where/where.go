// Package where holds the conditions of --where, and tests values against them.
package where

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// Operator is how a condition compares.
type Operator string

// The operators.
const (
	Equal    Operator = "="
	NotEqual Operator = "!="
	Matches  Operator = "~"
	Below    Operator = "<"
	AtMost   Operator = "<="
	Above    Operator = ">"
	AtLeast  Operator = ">="
)

// Condition is one FIELD OPERATOR VALUE. It does not change, so threads may share it.
type Condition struct {
	Field    string
	Operator Operator
	Value    string

	pattern   *regexp.Regexp
	numberKey []byte // nil unless the condition compares numbers
	fixed     decimal.Fixed
}

var syntax = lazy.Regexp(`(?s)^\s*(.*?)(\s*)(!=|<=|>=|!~|==|<>|[=~<>])(.*)$`)

// Parse reads a condition such as lang=en or year>=1990.
func Parse(text string) (*Condition, error) {
	parts := syntax().FindStringSubmatch(text)
	if parts == nil || parts[1] == "" {
		return nil, errors.New("write FIELD=VALUE, or use one of != ~ < <= > >=, with quotes around it all")
	}
	c := &Condition{Field: parts[1], Operator: Operator(parts[3]), Value: parts[4]}
	if parts[2] != "" { // as in «year >= 1990»
		c.Value = strings.TrimPrefix(c.Value, " ")
	}
	var err error
	switch c.Operator {
	case Equal, NotEqual:
	case Matches:
		c.pattern, err = regexp.Compile(c.Value)
	case Below, AtMost, Above, AtLeast:
		err = c.readNumber()
	default:
		err = fmt.Errorf("%s is no operator; use one of = != ~ < <= > >=", c.Operator)
	}
	return c, err
}

func (c *Condition) readNumber() error {
	var number decimal.Number
	value := bytes.TrimSpace([]byte(c.Value))
	switch err := number.Parse(value, decimal.Unknown); {
	case err == nil:
		c.numberKey, c.fixed = number.AppendKey(nil), decimal.ParseFixed(value, decimal.Unknown)
	case !errors.Is(err, decimal.ErrSyntax):
		return fmt.Errorf("write %s with a decimal point, no thousands separator and a smaller exponent", value)
	}
	return nil
}

// IsNumeric reports whether the condition compares numbers, and not text.
func (c *Condition) IsNumeric() bool { return c.numberKey != nil }

// PassesMissing reports whether a record passes that lacks the field, or has a null in it.
func (c *Condition) PassesMissing() bool { return c.Operator == NotEqual }

// Tester tests values on one goroutine, without allocating. Its zero value is ready.
type Tester struct {
	number decimal.Number
	key    []byte
}

// Passes reports whether a field's value meets a condition.
func (t *Tester) Passes(c *Condition, value []byte, mark decimal.Mark) bool {
	switch c.Operator {
	case Equal:
		return string(value) == c.Value
	case NotEqual:
		return string(value) != c.Value
	case Matches:
		return c.pattern.Match(value)
	}
	order, isComparable := t.Compare(c, value, mark)
	switch c.Operator {
	case Below:
		return isComparable && order < 0
	case AtMost:
		return isComparable && order <= 0
	case Above:
		return isComparable && order > 0
	}
	return isComparable && order >= 0
}

// Compare returns the sign of value minus the condition's. Only a number is
// comparable to a numeric condition.
func (t *Tester) Compare(c *Condition, value []byte, mark decimal.Mark) (order int, isComparable bool) {
	if !c.IsNumeric() {
		return bytes.Compare(value, []byte(c.Value)), true
	}
	value = bytes.TrimSpace(value)
	if fixed := decimal.ParseFixed(value, mark); fixed != decimal.NotFixed && c.fixed != decimal.NotFixed {
		return cmp.Compare(fixed, c.fixed), true
	}
	if t.number.Parse(value, mark) != nil {
		return 0, false
	}
	t.key = t.number.AppendKey(t.key[:0])
	return bytes.Compare(t.key, c.numberKey), true
}
