package cooccur

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
)

// readVocabFile fills the vocabulary from --vocab, which only rank 0 needs to see.
func (m *matrixJob) readVocabFile() (err error) {
	if m.VocabFile == "" {
		return nil
	}
	var list []byte
	if m.job.Comm().Rank() == 0 {
		if list, err = source.ReadFile(m.VocabFile); err != nil {
			return fmt.Errorf("--vocab: %w", err)
		}
	}
	if list, err = m.job.Comm().Broadcast(m.job.Context(), list); err != nil {
		return err
	}
	for word := range listedWords(list) {
		if !m.Baskets {
			word = []byte(m.Rule.Fold(string(word)))
		}
		if len(word) == 0 {
			return fmt.Errorf("--vocab %s: entry %d has only invisible characters; remove it",
				m.VocabFile, m.vocabulary.size()+1)
		}
		if err := m.vocabulary.add(word, 0); err != nil {
			return fmt.Errorf("--vocab %s: %w", m.VocabFile, err)
		}
	}
	if repeated := m.vocabulary.index(); repeated != nil {
		return fmt.Errorf("--vocab %s lists %q twice; remove one, "+
			"or read the text with the --words and --keep-case that made the list", m.VocabFile, repeated)
	}
	if m.vocabulary.size() == 0 {
		return fmt.Errorf("--vocab %s is empty; it should list words, one a line", m.VocabFile)
	}
	return nil
}

// listedWords yields the word of each filled line. If every line ends in a
// count, the counts are not part of the words.
func listedWords(list []byte) iter.Seq[[]byte] {
	hasCounts := true
	for line := range filledLines(list) {
		hasCounts = hasCounts && len(withoutCount(line)) < len(line)
	}
	return func(yield func([]byte) bool) {
		for line := range filledLines(list) {
			if hasCounts {
				line = withoutCount(line)
			}
			if !yield(line) {
				return
			}
		}
	}
}

func filledLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := text; len(rest) > 0; {
			var line []byte
			line, rest = input.CutLine(rest)
			line = bytes.Trim(line, " \t")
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

// countListedWords gives the listed words their counts. One that --min-count or
// --max-vocab takes out keeps its id, with a count of 0.
func (m *matrixJob) countListedWords(counts *engine.Dataset) error {
	v, found := m.vocabulary, 0
	wanted := func(word, n []byte) bool {
		_, listed := v.find(word)
		return listed && m.isFrequent(word, n)
	}
	err := counts.Broadcast(wanted, func(word, n []byte) error {
		id, _ := v.find(word)
		v.entries[id].count = wordcount.Amount(n)
		found++
		return nil
	})
	if err != nil {
		return err
	}
	if found == 0 {
		m.job.LogOnce().Warn().Msgf("no word of --vocab %s is kept; "+
			"it should have a word, or a word and its count, on each line", m.VocabFile)
	}
	if m.MaxVocab > 0 && int64(found) > m.MaxVocab {
		v.sort(v.byCount)
		for id := int(m.MaxVocab); id < found; id++ {
			v.entries[id].count = 0
		}
		v.sort(byArrival)
	}
	return nil
}

// writeVocabulary lists each id's word and count beside a result that has ids.
func (m *matrixJob) writeVocabulary() error {
	if !m.writesIDs() || m.job.Comm().Rank() > 0 {
		return nil
	}
	out := m.job.Output().Companion(".vocab", 0, 0)
	var line []byte
	for _, e := range m.vocabulary.entries {
		word := m.vocabulary.spelling(e)
		if m.job.Output().Format() == output.GloVe {
			word = m.spellForGloVe(word)
		}
		line = append(append(line[:0], word...), ' ')
		line = append(strconv.AppendUint(line, e.count, 10), '\n')
		out.Raw(line, 1)
	}
	return out.Close()
}

func (m *matrixJob) spellForGloVe(word []byte) []byte {
	switch {
	case bytes.ContainsAny(word, " \t"): // GloVe ends a word there
		return bytes.Join(bytes.Fields(word), []byte("_"))
	case string(word) == "<unk>": // GloVe would train, and then refuse to save
		m.job.Log().Warn().Msg("GloVe keeps <unk> for itself, so the vocabulary has that word as <raw_unk>")
		return []byte("<raw_unk>")
	}
	return word
}
