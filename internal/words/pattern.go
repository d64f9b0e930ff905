package words

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
)

// pattern is a user's own rule. It is matched within each line.
type pattern struct {
	*regexp.Regexp
	stopsAtSpaces bool // so a long line may be cut at any of them
}

func compilePattern(expression string) (*pattern, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(expression)
	return &pattern{compiled, !seesPastSpaces(tree)}, err
}

// seesPastSpaces reports whether a match can hold white space or depend on
// where its line starts or ends.
func seesPastSpaces(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText:
		return true
	case syntax.OpLiteral:
		return slices.ContainsFunc(tree.Rune, isASCIISpace)
	case syntax.OpCharClass:
		for span := range slices.Chunk(tree.Rune, 2) {
			if span[0] <= ' ' && span[1] >= ' ' || span[0] <= '\r' && span[1] >= '\t' {
				return true
			}
		}
	}
	return slices.ContainsFunc(tree.Sub, seesPastSpaces)
}

func (p *pattern) spans(text []byte, yield func(start, end int) bool) {
	for start := 0; start < len(text); {
		line := text[start:]
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		for _, match := range p.FindAllIndex(line, -1) {
			if match[0] < match[1] && !yield(start+match[0], start+match[1]) {
				return
			}
		}
		start += len(line) + 1
	}
}
