package where

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/value/decimal"
)

func TestConditions(t *testing.T) {
	for _, c := range []struct {
		condition, value string
		passes           bool
	}{
		{"a=5", "5", true},
		{"a=5", "5.0", false},
		{"a = b c", "b c", true},
		{"a=a = b", "a = b", true},
		{"a=", "", true},
		{"a=x=y", "x=y", true},
		{"a!=x", "y", true},
		{"a~^x<", "x<y", true},
		{"a>9", "10", true},
		{"a>9", "z", false},
		{"a<=1e3", "1000.0", true},
		{"a>9007199254740992", "9007199254740993", true},
		{"a<2020-02", "2020-01-31", true},
	} {
		condition, err := Parse(c.condition)
		if err != nil || new(Tester).Passes(condition, []byte(c.value), decimal.Unknown) != c.passes {
			t.Errorf("%q on %q: %v, or passes is not %t", c.condition, c.value, err, c.passes)
		}
	}
	for _, wrong := range []string{"", "a", "=b", "a==b", "a!~b", "a<>b", "a~(", "a>1,234", "a>1e9999"} {
		if _, err := Parse(wrong); err == nil {
			t.Errorf("%q is taken", wrong)
		}
	}
}

func TestNumbersCompareAsFractionsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() (string, *big.Rat) {
		text := fmt.Sprintf("%d.%s%d", random.IntN(5)-2, strings.Repeat("0", random.IntN(22)), random.IntN(3))
		exact, _ := new(big.Rat).SetString(text)
		return text, exact
	}
	var tester Tester
	for range 2000 {
		limit, exactLimit := number()
		value, exactValue := number()
		condition, _ := Parse("a<" + limit)
		if order, _ := tester.Compare(condition, []byte(value), decimal.Point); order != exactValue.Cmp(exactLimit) {
			t.Fatalf("%s against %s gives %d", value, limit, order)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("year >= 1990", "1991")
	f.Add("url~\\.org$", "a.org")
	f.Fuzz(func(t *testing.T, text, value string) {
		c, err := Parse(text)
		if err != nil {
			return
		}
		if c.Field == "" || !strings.Contains(text, c.Field) || !strings.HasSuffix(text, c.Value) {
			t.Errorf("%q gives %+v", text, c)
		}
		new(Tester).Passes(c, []byte(value), decimal.Unknown)
	})
}
