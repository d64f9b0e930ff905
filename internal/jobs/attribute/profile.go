package attribute

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/codec"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/count"
)

// profile is a document's counts of the frequent words.
type profile struct {
	name, author string
	words        uint64
	counts       []wordCount // by rank
}

type wordCount struct {
	rank  int
	count uint64
}

func (p *profile) rate(c wordCount) float64 { return float64(c.count) / float64(p.words) }

// A profile is a group of records, which the pieces of a document add up to:
//
//	ID, headTag, author, name → all its words
//	ID, wordTag, a rank       → that word's count
const (
	headTag = iota
	wordTag
)

// idSize measures the input.ID that starts a key.
func idSize(key []byte) (size int) {
	for range 3 {
		size += 1 + int(key[size])
	}
	return size
}

// add takes the next record. The first of a document starts the profile anew.
func (p *profile) add(key, value []byte) {
	key = key[idSize(key):]
	if key[0] == wordTag {
		p.counts = append(p.counts, wordCount{int(binary.BigEndian.Uint32(key[1:])), count.Amount(value)})
		return
	}
	author, key := codec.CutText(key[1:])
	name, _ := codec.CutText(key)
	*p = profile{name: string(name), author: string(author), words: count.Amount(value)}
}

func readProfile(in *engine.Records) *profile {
	p := new(profile)
	for in.NextInGroup() {
		p.add(in.Key(), in.Value())
	}
	return p
}

// profiles counts the given words in each document that has an author.
func (a *attribution) profiles(plan *input.Plan, words []string, authorOf func(*input.Document) string) *engine.Dataset {
	ranks := make(map[string]int, len(words))
	for rank, word := range words {
		ranks[word] = rank
	}
	order := engine.Order{Combine: count.Summed.Combine, Group: idSize}
	return count.MapDocuments(a.job, plan, a.Rule, order, func(t *engine.Task) count.DocumentSink {
		return &profileSink{task: t, ranks: ranks, authorOf: authorOf}
	})
}

type profileSink struct {
	task     *engine.Task
	ranks    map[string]int
	authorOf func(*input.Document) string

	author, name string
	words        uint64
	id, value    []byte
}

func (s *profileSink) Begin(d *input.Document) {
	s.author, s.name, s.words = s.authorOf(d), d.Name(), 0
	s.id = d.ID.Append(make([]byte, 0, 32))
}

func (s *profileSink) Add(word []byte, n uint64) {
	s.words += n
	if rank, wanted := s.ranks[string(word)]; wanted {
		s.emit(binary.BigEndian.AppendUint32(append(s.id, wordTag), uint32(rank)), n)
	}
}

func (s *profileSink) End() {
	s.emit(codec.AppendText(codec.AppendText(append(s.id, headTag), []byte(s.author)), []byte(s.name)), s.words)
}

func (s *profileSink) Close() {}

func (s *profileSink) emit(key []byte, n uint64) {
	if s.author != "" {
		s.value = count.AppendAmount(s.value[:0], n)
		s.task.Emit(key, s.value)
	}
}
