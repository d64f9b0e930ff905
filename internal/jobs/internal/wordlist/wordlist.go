// Package wordlist reads the file that --vocab names.
package wordlist

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// File is a list with an entry on each line.
type File struct {
	Path string
	// Spell returns an entry as the job would count it.
	Spell func(entry []byte) []byte
	// EndsAtTab says that an entry is the first cell of its line.
	EndsAtTab bool
	// HasPhrases says that a number after a space is part of an entry, and not its count.
	HasPhrases bool
}

// Read gives every rank the entries, in order. Only rank 0 needs to see the file.
func (f File) Read(job *engine.Job, add func(entry []byte) error) error {
	list, err := job.ReadForAll("--vocab", f.Path)
	if err != nil {
		return err
	}
	number := 0
	for entry := range f.entries(list) {
		number++
		if entry = f.Spell(entry); len(entry) == 0 {
			return fmt.Errorf("--vocab %s: entry %d has only invisible characters; remove it", f.Path, number)
		}
		if err := add(entry); err != nil {
			return fmt.Errorf("--vocab %s: %w", f.Path, err)
		}
	}
	if number == 0 {
		return fmt.Errorf("--vocab %s is empty; it should list words, one a line", f.Path)
	}
	return nil
}

// Twice is the error for an entry that the list repeats.
func (f File) Twice(entry []byte) error {
	return fmt.Errorf("--vocab %s lists %q twice; remove one, "+
		"or read the text with the --words and --keep-case that made the list", f.Path, entry)
}

// entries yields the entry of each filled line. If every line ends in a count, the
// counts are not part of the entries.
func (f File) entries(list []byte) iter.Seq[[]byte] {
	hasCounts := !f.HasPhrases
	for line := range f.filledLines(list) {
		hasCounts = hasCounts && len(withoutCount(line)) < len(line)
	}
	return func(yield func([]byte) bool) {
		for line := range f.filledLines(list) {
			if hasCounts {
				line = withoutCount(line)
			}
			if !yield(line) {
				return
			}
		}
	}
}

func (f File) filledLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := text; len(rest) > 0; {
			var line []byte
			line, rest = input.CutLine(rest)
			line = bytes.Trim(line, " \t")
			if tab := bytes.IndexByte(line, '\t'); tab >= 0 && f.EndsAtTab {
				line = bytes.TrimRight(line[:tab], " ")
			}
			if len(line) > 0 && !yield(line) {
				return
			}
		}
	}
}

func withoutCount(line []byte) []byte {
	beforeDigits := bytes.TrimRight(line, "0123456789")
	if word := bytes.TrimRight(beforeDigits, " \t"); len(word) < len(beforeDigits) {
		return word
	}
	return line
}
