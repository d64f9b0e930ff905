package compare

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

// passage is a word as it was written, and the text to either side.
type passage struct{ before, word, after, document string }

// contextWords on each side fill an excerpt, even if each is one wide character.
const contextWords = excerptWidth/2 + 1

// document has the counts of the chosen words in one document.
type document struct {
	name   string
	words  uint64
	chosen []uint64
}

// topic is a word or phrase to quote from one group.
type topic struct{ group, phrase string }

func topicOf(g *group, q query) topic { return topic{g.key, q.String()} }

// The second reading makes two kinds of record, which its keys tell apart:
//
//	group, phrase, a hash of its place, the context → nothing
//	group, "", document ID, name                    → words, and each chosen word's count
func sightingGroup(key []byte) int {
	group := codec.TextSize(key)
	return group + codec.TextSize(key[group:])
}

// search is what the second reading looks for.
type search struct {
	*survey
	set     *phrase.Set
	phrases []string                   // by number
	columns []int                      // by number: its place among the chosen words, or -1
	quoted  map[string]map[uint32]bool // by group and number
}

func (c *comparison) newSearch(s *survey) *search {
	f := &search{survey: s, set: phrase.NewSet(c.job.Memory()), quoted: map[string]map[uint32]bool{}}
	numbers := map[string]uint32{}
	add := func(q query, column int, from ...*group) {
		number, known := numbers[q.String()]
		if !known {
			number = uint32(f.set.Len())
			f.set.Add(q.Phrase)
			f.phrases, f.columns = append(f.phrases, q.String()), append(f.columns, column)
			numbers[q.String()] = number
		}
		for _, g := range from {
			if f.quoted[g.key] == nil {
				f.quoted[g.key] = map[uint32]bool{}
			}
			f.quoted[g.key][number] = true
		}
	}
	for column, chosen := range s.chosen {
		if chosen.Len() > 0 {
			add(chosen.query, column, chosen.quoted...)
		}
	}
	for _, p := range s.profiles {
		for _, u := range s.keyWords[p.key] {
			add(u.query(), -1, p.group)
		}
	}
	return f
}

// surveyText reads the corpus again, for contexts and for single documents.
func (c *comparison) surveyText(s *survey) error {
	f := c.newSearch(s)
	defer f.set.Close()
	order := engine.Order{Combine: wordcount.Summed.Combine, Group: sightingGroup}
	sightings := c.job.Map(sightingsStage, c.corpus.Plan, order, func(t *engine.Task) (engine.Mapper, error) {
		r := &rereader{
			search: f, groupOf: c.groupOf, task: t, best: wordcount.Shortlists{Top: shownContexts},
			counts: make([]uint64, 1+len(s.chosen)),
		}
		r.window = phrase.NewWindow(f.set, c.Rule, contextWords, r.emit)
		r.scanner = phrase.NewScanner(f.set, c.corpus.Plan, c.Rule, t, phrase.Sink{Begin: r.begin, Text: r.window.See, Add: r.add})
		return r, nil
	})
	return broadcastLeading(shownSightingsStage, sightings, each(shownDocuments), s.addSighting)
}

func (s *survey) addSighting(key, value []byte) {
	group, key := codec.CutText(key)
	word, key := codec.CutText(key)
	if len(word) == 0 {
		name, _ := codec.CutText(key[idSize:])
		d := document{name: string(name), words: wordcount.Amount(value)}
		for amount := range slices.Chunk(value[wordcount.AmountSize:], wordcount.AmountSize) {
			d.chosen = append(d.chosen, wordcount.Amount(amount))
		}
		p := s.byKey[string(group)]
		p.sample = append(p.sample, d)
	} else if about := (topic{string(group), string(word)}); len(s.contexts[about]) < shownContexts {
		var parts [4][]byte
		key = key[8:]
		for i := range parts {
			parts[i], key = codec.CutText(key)
		}
		s.contexts[about] = append(s.contexts[about],
			passage{string(parts[0]), string(parts[1]), string(parts[2]), string(parts[3])})
	}
}

const idSize = 24

func appendID(key []byte, id input.ID) []byte {
	for _, n := range [...]int64{id.File, id.Member, id.Record} {
		key = binary.BigEndian.AppendUint64(key, uint64(n))
	}
	return key
}

// rereader emits each group's first documents, and the contexts whose places
// have the lowest hashes: a fair sample that is the same at any number of ranks.
type rereader struct {
	*search
	groupOf func(*input.Document) string
	task    *engine.Task
	scanner *phrase.Scanner
	window  *phrase.Window[sighting]
	best    wordcount.Shortlists
	list    []byte // names one of them

	split  int
	listed map[string]int // the split's documents, by group

	document *input.Document
	group    string
	place    []byte   // the document's ID and the split
	row      []byte   // the key of its counts, if they are wanted
	counts   []uint64 // its words, and then each chosen word's uses
}

type sighting struct {
	phrase uint32
	hash   uint64
}

func (r *rereader) Map(split int) error {
	defer r.end()
	r.split, r.listed = split, map[string]int{}
	return r.scanner.Scan(split)
}

func (r *rereader) begin(d *input.Document) bool {
	r.end()
	r.document, r.group = d, r.groupOf(d)
	if r.byKey[r.group] != nil && r.listed[r.group] < shownDocuments {
		r.listed[r.group]++
		r.row = appendTexts(appendID(appendTexts(r.row, []byte(r.group), nil), d.ID), []byte(d.Name()))
	}
	r.place = binary.BigEndian.AppendUint64(appendID(r.place[:0], d.ID), uint64(r.split))
	r.window.Restart()
	return len(r.row) > 0 || r.quoted[r.group] != nil
}

func (r *rereader) add(stretch phrase.Stretch) {
	r.counts[0] += uint64(stretch.Words)
	quoted := r.quoted[r.group]
	for _, match := range stretch.Matches {
		if column := r.columns[match.Phrase]; column >= 0 {
			r.counts[1+column]++
		}
		if !quoted[match.Phrase] || stretch.IsBorrowed {
			continue
		}
		_, end := r.window.Place(match)
		r.list = append(binary.BigEndian.AppendUint32(r.list[:0], match.Phrase), r.group...)
		if hash := xxh3.HashSeed(r.place, uint64(end)); r.best.Admits(r.list, ^hash) {
			r.window.Quote(match, sighting{match.Phrase, hash})
		}
	}
	r.window.Pass(stretch)
}

func (r *rereader) emit(s sighting, parts [3][]byte) {
	key := binary.BigEndian.AppendUint64(appendTexts(nil, []byte(r.group), []byte(r.phrases[s.phrase])), s.hash)
	r.task.Emit(appendTexts(key, parts[0], parts[1], parts[2], []byte(r.document.Name())), nil)
}

func (r *rereader) end() {
	if len(r.row) > 0 {
		var value []byte
		for _, n := range r.counts {
			value = wordcount.AppendAmount(value, n)
		}
		r.task.Emit(r.row, value)
	}
	r.row = r.row[:0]
	clear(r.counts)
}

// Flush forgets the sample, since a checkpoint may keep what follows and drop what came before.
func (r *rereader) Flush() error {
	r.best = wordcount.Shortlists{Top: shownContexts}
	return nil
}

func (r *rereader) Close() { r.scanner.Close() }

func appendTexts(key []byte, texts ...[]byte) []byte {
	for _, text := range texts {
		key = codec.AppendText(key, text)
	}
	return key
}
