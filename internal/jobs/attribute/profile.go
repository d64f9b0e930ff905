package attribute

import (
	"cmp"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/ngram"
)

// profile is a document's counts of the frequent words. As a record its key is
// the document's ID, and a large document has a record for each split that it spans.
type profile struct {
	name, author string
	words        uint64
	counts       []wordCount // by rank
}

type wordCount struct {
	rank  int
	count uint64
}

var profileCodec = codec.Lazy[profile]()

func (p *profile) rate(c wordCount) float64 { return float64(c.count) / float64(p.words) }

// add takes in the record of one more part of the document.
func (p *profile) add(record []byte) {
	var part profile
	profileCodec().Decode(&part, record)
	if p.words > 0 {
		part.words += p.words
		part.counts = merged(p.counts, part.counts)
	}
	*p = part
}

func merged(a, b []wordCount) (sums []wordCount) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y wordCount) int { return cmp.Compare(x.rank, y.rank) })
	for _, c := range all {
		if last := len(sums) - 1; last >= 0 && sums[last].rank == c.rank {
			sums[last].count += c.count
		} else {
			sums = append(sums, c)
		}
	}
	return sums
}

// profiles counts the given words in each document that has an author.
func (a *attribution) profiles(
	stage engine.StageID, plan *input.Plan, words []string, authorOf func(*input.Document) string,
) *engine.Dataset {
	ranks := make(map[string]int, len(words))
	for rank, word := range words {
		ranks[word] = rank
	}
	return wordcount.MapDocuments(a.job, stage, plan, a.Rule, ngram.Options{}, engine.Order{},
		func(t *engine.Task) wordcount.DocumentSink {
			return &profileSink{task: t, ranks: ranks, authorOf: authorOf, byRank: make([]uint64, len(words))}
		})
}

type profileSink struct {
	task     *engine.Task
	ranks    map[string]int
	authorOf func(*input.Document) string

	part       profile
	byRank     []uint64
	seen       []int // the ranks whose count is not 0
	key, value []byte
}

func (s *profileSink) Begin(d *input.Document) {
	s.part = profile{name: d.Name(), author: s.authorOf(d), counts: s.part.counts[:0]}
	s.key = d.ID.Append(s.key[:0])
}

func (s *profileSink) Add(word []byte, n uint64) {
	s.part.words += n
	if rank, wanted := s.ranks[string(word)]; wanted {
		if s.byRank[rank] == 0 {
			s.seen = append(s.seen, rank)
		}
		s.byRank[rank] += n
	}
}

func (s *profileSink) End() {
	slices.Sort(s.seen)
	for _, rank := range s.seen {
		s.part.counts = append(s.part.counts, wordCount{rank, s.byRank[rank]})
		s.byRank[rank] = 0
	}
	s.seen = s.seen[:0]
	if s.part.author != "" {
		s.value = profileCodec().Append(s.value[:0], &s.part)
		s.task.Emit(s.key, s.value)
	}
}

func (s *profileSink) Close() {}
