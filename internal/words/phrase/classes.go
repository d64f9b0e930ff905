package phrase

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/words/numbers"
)

// firstClass is the lowest number of a word that some glob matches.
const firstClass = 1 << 31

// classes numbers words for one thread, so that those which match the same terms share a
// number. That of a word which no glob matches is its term.
type classes struct {
	set *Set
	// known has, for each class, its plain term and then its globs' terms, of four bytes each.
	known *numbers.Lexicon
	globs []uint32
	terms []byte
}

func newClasses(set *Set, budget *memory.Budget) classes {
	const share = 8
	return classes{set: set, known: numbers.NewLexicon(budget, budget.Limit()/share)}
}

func (c *classes) number(word []byte) (number uint32, kept bool) {
	term := c.set.plainTerm(word)
	if c.globs = c.set.globs.matching(c.globs, word); len(c.globs) == 0 {
		return term, true
	}
	c.terms = binary.LittleEndian.AppendUint32(c.terms[:0], term)
	for _, glob := range c.globs {
		c.terms = binary.LittleEndian.AppendUint32(c.terms, firstGlob+glob)
	}
	class, _ := c.known.Number(c.terms)
	return firstClass + class, true
}

func isClass(number uint32) bool { return number-firstClass < numbers.Break-firstClass }

func (c *classes) plainTerm(class uint32) uint32 {
	return binary.LittleEndian.Uint32(c.known.Word(class - firstClass))
}

// globTerms returns terms of four bytes each.
func (c *classes) globTerms(class uint32) []byte { return c.known.Word(class - firstClass)[4:] }
