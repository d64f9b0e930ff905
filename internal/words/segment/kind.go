// Package segment reads the words of a split context by context: document,
// paragraph, sentence, line or phrase. A context that runs past the end of the split is
// followed for as long as its reader needs, so that what spans several words,
// such as a window or an n-gram, does not depend on where the input was cut.
package segment

import (
	"errors"
	"slices"
)

// Kind is a unit of text. It can be a command-line flag.
type Kind uint8

// The kinds of context.
const (
	Document  Kind = iota
	Paragraph      // ends at a line of nothing but spaces and tabs
	Sentence       // as Unicode defines it, with a single line end read as a space
	Line
	Phrase // a part of a sentence with nothing but white space between its words
)

var kindNames = [...]string{"document", "paragraph", "sentence", "line", "phrase"}

func (k Kind) String() string { return kindNames[k] }

// Set reads the name of a kind.
func (k *Kind) Set(name string) error {
	index := slices.Index(kindNames[:], name)
	if index < 0 {
		return errors.New("choose document, paragraph, sentence, line or phrase")
	}
	*k = Kind(index)
	return nil
}

// Type names the flag's value in help.
func (Kind) Type() string { return "UNIT" }
