package expression

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/base/lazy"
)

// The grammar. As in mathematics, -2^2 is -4 and 2^3^2 is 512.
//
//	sum     = product {("+" | "-") product}
//	product = signed {("*" | "/") signed}
//	signed  = ("+" | "-") signed | atom [("^" | "**") signed]
//	atom    = number | "i" | ["sqrt" | "abs"] "(" sum ")"

const (
	maxLength = 4096
	maxSteps  = 10000 // a general power takes about 300
)

var tokenPattern = lazy.Regexp(`^(?s:(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\pL[\pL\d_]*|\*\*|.)`)

// Compile translates a formula that will be summed for i from first to last.
func Compile(formula string, first, last int64) (*Program, error) {
	if len(formula) > maxLength {
		return nil, fmt.Errorf("the expression has %d bytes; the limit is %d", len(formula), maxLength)
	}
	p := parser{builder: newBuilder(float64(max(-first, last))), formula: formula}
	p.advance()
	result := p.sum()
	switch p.token {
	case "":
	case ")":
		p.fail(`this ")" closes nothing`)
	default:
		p.expected("an operator (+ - * / ^)")
	}
	if p.err != nil {
		return nil, p.err
	}
	if len(p.steps) > maxSteps {
		return nil, errors.New("the expression has too many powers; sum its parts one at a time")
	}
	return &Program{first: first, steps: p.steps, needed: p.needed(result), result: result, parts: p.parts}, nil
}

// parser keeps its first error, and from then on sees the end of the formula.
type parser struct {
	*builder
	formula string
	token   string
	start   int // of token
	end     int // of the token before it
	parts   []part
	err     error
}

func (p *parser) advance() {
	if p.err != nil {
		return
	}
	p.end = p.start + len(p.token)
	rest := strings.TrimLeftFunc(p.formula[p.end:], unicode.IsSpace)
	p.start, p.token = len(p.formula)-len(rest), tokenPattern().FindString(rest)
}

func (p *parser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.advance()
	return true
}

func (p *parser) fail(problem string) {
	if p.err == nil {
		column := utf8.RuneCountInString(p.formula[:p.start]) + 1
		p.err = fmt.Errorf("column %d of the expression %q: %s", column, p.formula, problem)
	}
	p.token = ""
}

func (p *parser) expected(what string) {
	found := "the end"
	if p.token != "" {
		found = strconv.Quote(p.token)
	}
	p.fail("expected " + what + ", found " + found)
}

// note records that the text from start up to here has the value v.
func (p *parser) note(start int, v value) value {
	if p.err == nil {
		p.parts = append(p.parts, part{strings.Join(strings.Fields(p.formula[start:p.end]), " "), v})
	}
	return v
}

func (p *parser) sum() value {
	start := p.start
	for v := p.product(); ; p.note(start, v) {
		switch {
		case p.accept("+"):
			v = p.add(v, p.product())
		case p.accept("-"):
			v = p.sub(v, p.product())
		default:
			return v
		}
	}
}

func (p *parser) product() value {
	start := p.start
	for v := p.signed(); ; p.note(start, v) {
		switch {
		case p.accept("*"):
			v = p.mul(v, p.signed())
		case p.accept("/"):
			v = p.div(v, p.signed())
		default:
			return v
		}
	}
}

func (p *parser) signed() value {
	start := p.start
	if p.accept("+") {
		return p.signed()
	}
	if p.accept("-") {
		return p.note(start, p.negate(p.signed()))
	}
	v := p.note(start, p.atom())
	if p.accept("^") || p.accept("**") {
		exponent := p.signed()
		if len(p.steps) <= maxSteps {
			v = p.note(start, p.power(v, exponent))
		}
	}
	return v
}

func (p *parser) atom() value {
	first, _ := utf8.DecodeRuneInString(p.token)
	switch {
	case p.accept("i"):
		return index
	case p.accept("sqrt"):
		return p.sqrt(p.bracketed())
	case p.accept("abs"):
		return p.abs(p.bracketed())
	case p.token == "(":
		return p.bracketed()
	case unicode.IsLetter(first):
		p.fail(fmt.Sprintf("unknown name %q; the variable is i and the functions are sqrt and abs", p.token))
		return index
	}
	x, err := strconv.ParseFloat(p.token, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		p.fail(p.token + " is too large; the limit is 1.8e308")
	case err != nil:
		p.expected(`a number, i, sqrt, abs or "("`)
	}
	p.advance()
	return p.number(x)
}

func (p *parser) bracketed() value {
	if !p.accept("(") {
		p.expected(`"("`)
		return index
	}
	v := p.sum()
	if !p.accept(")") {
		p.expected(`an operator or ")"`)
	}
	return v
}
