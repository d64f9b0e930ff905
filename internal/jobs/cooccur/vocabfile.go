package cooccur

import (
	"bytes"
	"strconv"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordlist"
	"github.com/rankfold/rankfold/internal/output"
)

// readVocabFile fills the vocabulary from --vocab.
func (m *matrixJob) readVocabFile() error {
	if m.VocabFile == "" {
		return nil
	}
	file := wordlist.File{Path: m.VocabFile, Spell: m.spell, EndsAtTab: !m.Baskets}
	if err := file.Read(m.job, func(word []byte) error { return m.vocabulary.add(word, 0) }); err != nil {
		return err
	}
	if repeated := m.vocabulary.index(); repeated != nil {
		return file.Twice(repeated)
	}
	return nil
}

// spell returns a word or item that the user names as it is counted.
func (o *Options) spell(word []byte) []byte {
	if o.Baskets {
		return word
	}
	return []byte(o.Rule.Fold(string(word)))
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
