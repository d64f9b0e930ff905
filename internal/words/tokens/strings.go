package tokens

import (
	"unsafe"

	"github.com/rankfold/rankfold/internal/words"
)

// slabSize is how many bytes of words share one allocation.
const slabSize = 1024

// Strings cuts text by a rule into strings that may be kept, for one
// thread.
type Strings struct {
	rule    *words.Rule
	scanner *words.Scanner
	cutter  *cutter
	slab    []byte // the strings so far; only the room after them is written
}

// NewStrings returns a Strings.
func NewStrings(rule *words.Rule) *Strings {
	return &Strings{rule: rule, scanner: rule.NewScanner(), cutter: newCutter(rule)}
}

// Each yields the words of text.
func (s *Strings) Each(text []byte, yield func(string) bool) {
	if !canCut(s.rule, text) {
		s.eachSlowly(text, yield)
		return
	}
	for len(text) > 0 {
		text = s.cutter.cut(text)
		keys := s.cutter.batch()
		for i := range keys {
			size := s.cutter.wordSize(&keys[i])
			if size == 0 || keys[i].key[0] == longToken {
				if !s.eachSlowly(s.cutter.tokenAt(i), yield) {
					return
				}
				continue
			}
			if s.rule.Stops(keys[i].key[:size]) {
				continue
			}
			*(*[keySize]byte)(s.room(keySize)) = keys[i].key
			if !yield(s.keep(size)) {
				return
			}
		}
	}
}

func (s *Strings) eachSlowly(token []byte, yield func(string) bool) bool {
	for word := range s.scanner.Words(token) {
		if !yield(s.keep(copy(s.room(len(word)), word))) {
			return false
		}
	}
	return true
}

func (s *Strings) room(size int) []byte {
	if cap(s.slab)-len(s.slab) < size {
		s.slab = make([]byte, 0, max(slabSize, size))
	}
	return s.slab[len(s.slab) : len(s.slab)+size]
}

func (s *Strings) keep(size int) string {
	start := len(s.slab)
	s.slab = s.slab[:start+size]
	return unsafe.String(&s.slab[start], size)
}
