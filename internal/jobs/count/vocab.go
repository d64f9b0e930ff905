package count

import (
	"bytes"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordlist"
)

// readVocabFile numbers the entries of --vocab in their order.
func (c counting) readVocabFile() error {
	file := wordlist.File{Path: c.VocabFile, Spell: c.spell, EndsAtTab: true, HasPhrases: c.Lengths.Longest() > 1}
	var repeated, stray []byte
	strays, digest := 0, uint64(0)
	err := file.Read(c.job, func(entry []byte) error {
		next := uint32(c.listed.Len())
		if number, _ := c.listed.Number(entry); number < next {
			repeated = entry
		}
		if c.listed.IsFull() {
			return fmt.Errorf("only its first %d entries fit --memory %s; raise that", next, c.job.MemoryLimit())
		}
		if !c.canOccur(entry) {
			stray, strays = entry, strays+1
		}
		digest = xxh3.HashSeed(entry, digest)
		return nil
	})
	if err != nil {
		return err
	}
	if repeated != nil {
		return file.Twice(repeated)
	}
	if strays > 0 {
		c.job.LogOnce().Warn().Msgf("--vocab %s has entries such as %q (%d in all) in which the word rule does not find "+
			"the words for --ngram %v; write them as count does", c.VocabFile, stray, strays, c.Lengths)
	}
	c.job.Uses(digest) // a checkpoint cannot know a pipe by its name
	return nil
}

// spell folds each word of an entry.
func (c counting) spell(entry []byte) (gram []byte) {
	for word := range bytes.SplitSeq(unquote(entry), []byte{' '}) {
		folded := c.Rule.Fold(string(word))
		if len(gram) > 0 && folded != "" {
			gram = append(gram, ' ')
		}
		gram = append(gram, folded...)
	}
	return gram
}

// unquote undoes what TSV does to a word that starts with a quotation mark.
func unquote(cell []byte) []byte {
	one, two := []byte(`"`), []byte(`""`)
	if !bytes.HasPrefix(cell, []byte(`"""`)) || !bytes.HasSuffix(cell, one) {
		return cell
	}
	inner := cell[1 : len(cell)-1]
	if bytes.Count(inner, one) != 2*bytes.Count(inner, two) {
		return cell
	}
	return bytes.ReplaceAll(inner, two, one)
}

// canOccur reports whether an entry has a length that is counted, and the word rule cuts it no further.
func (c counting) canOccur(entry []byte) bool {
	length, found := wordcount.GramLength(entry), 0
	c.Rule.Spans(entry, func(_, _ int) bool {
		found++
		return true
	})
	return found <= length && length >= c.Lengths.Shortest() && length <= c.Lengths.Longest()
}

// lists reports whether --vocab, if it is given, has a word.
func (c *counting) lists(word []byte) bool {
	if c.listed == nil {
		return true
	}
	_, found := c.listed.Find(word)
	return found
}
