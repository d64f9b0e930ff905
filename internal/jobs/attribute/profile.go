package attribute

import (
	"cmp"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/numbers"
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

// readProfile joins the parts of the current document.
func readProfile(in *engine.Records) (p profile) {
	for in.NextInGroup() {
		p.add(in.Value())
	}
	return p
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
	ranks := make(ranking, len(words))
	for rank, word := range words {
		ranks[word] = uint32(rank)
	}
	return a.job.Map(stage, plan, engine.Order{}, func(t *engine.Task) (engine.Mapper, error) {
		m := &profileMapper{task: t, authorOf: authorOf, byRank: make([]uint64, len(words)+1)}
		text := numbers.Text{Plan: plan, Rule: a.Rule}
		m.Scanner = numbers.NewScanner(text, t, numbers.Sink{Number: ranks.Number, Begin: m.begin, Add: m.add})
		return m, nil
	})
}

type ranking map[string]uint32

// Number keeps every word. All but the ranked ones share the rank after the last.
func (r ranking) Number(word []byte) (rank uint32, kept bool) {
	if rank, found := r[string(word)]; found {
		return rank, true
	}
	return uint32(len(r)), true
}

type profileMapper struct {
	*numbers.Scanner
	task     *engine.Task
	authorOf func(*input.Document) string

	piece      profile
	byRank     []uint64
	seen       []uint32 // the ranks whose count is not 0
	key, value []byte
}

func (m *profileMapper) Map(split int) error { return m.Scan(split) }

func (m *profileMapper) Flush() error {
	m.Report(m.task)
	return nil
}

func (m *profileMapper) begin(d *input.Document) bool {
	m.piece = profile{name: d.Name(), author: m.authorOf(d), counts: m.piece.counts[:0]}
	m.key = d.ID.Append(m.key[:0])
	return m.piece.author != ""
}

func (m *profileMapper) add(ranks []uint32) error {
	for _, rank := range ranks {
		if rank == numbers.Break {
			m.end()
			continue
		}
		if m.byRank[rank] == 0 {
			m.seen = append(m.seen, rank)
		}
		m.byRank[rank]++
	}
	return nil
}

func (m *profileMapper) end() {
	slices.Sort(m.seen)
	for _, rank := range m.seen {
		m.piece.words += m.byRank[rank]
		if int(rank) < len(m.byRank)-1 {
			m.piece.counts = append(m.piece.counts, wordCount{int(rank), m.byRank[rank]})
		}
		m.byRank[rank] = 0
	}
	m.seen = m.seen[:0]
	m.value = profileCodec().Append(m.value[:0], &m.piece)
	m.task.Emit(m.key, m.value)
}
