package cooccur

import (
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
)

// countWords fills the vocabulary, in the order of the result: by word, or for a
// format that writes ids, by falling count or as --vocab lists the words.
func (m *matrixJob) countWords() (err error) {
	v, counts := m.vocabulary, m.wordCounts().Independent()
	switch {
	case m.VocabFile != "":
		err = m.countListedWords(counts)
	case m.ranksWords():
		err = wordcount.BroadcastRanked(rankedStage, counts, m.MinCount, m.MaxVocab, v.add)
	default:
		err = counts.Broadcast(m.isFrequent, func(word, n []byte) error { return v.add(word, wordcount.Amount(n)) })
	}
	if err != nil {
		return err
	}
	if !m.writesIDs() {
		v.sort(v.byWord)
	}
	v.index()
	return nil
}

func (m *matrixJob) isFrequent(_, n []byte) bool { return wordcount.Amount(n) >= m.MinCount }

func (m *matrixJob) wordCounts() *engine.Dataset {
	if m.Baskets {
		return m.job.Map(wordsStage, m.plan, wordcount.Summed, m.newItemCounter)
	}
	return wordcount.Count(m.job, wordsStage, wordcount.Grams{Text: m.text(), Device: m.device()})
}
