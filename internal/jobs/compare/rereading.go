package compare

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words"
)

// passage is a word as it was written, and the text to either side.
type passage struct{ before, word, after, document string }

// contextBytes is how much text is kept on each side.
const contextBytes = 160

// document has the counts of the chosen words in one document.
type document struct {
	name   string
	words  uint64
	chosen []uint64
}

// The second reading makes two kinds of record, which its keys tell apart:
//
//	group, word, a hash of its place, the context → nothing
//	group, "", document ID, name                  → words, and each chosen word's count
func sightingGroup(key []byte) int {
	group := codec.TextSize(key)
	return group + codec.TextSize(key[group:])
}

// surveyText reads the corpus again, for contexts and for single documents.
func (c *comparison) surveyText(s *survey) error {
	order := engine.Order{Combine: wordcount.Summed.Combine, Group: sightingGroup}
	sightings := c.job.Map(sightingsStage, c.corpus.Plan, order, func(t *engine.Task) (engine.Mapper, error) {
		return newRereader(c, s, t), nil
	})
	return broadcastLeading(shownSightingsStage, sightings, shownDocuments, func(key, value []byte) {
		group, key := codec.CutText(key)
		word, key := codec.CutText(key)
		p := s.byName[string(group)]
		if len(word) == 0 {
			name, _ := codec.CutText(key[idSize:])
			d := document{name: string(name), words: wordcount.Amount(value)}
			for value = value[8:]; len(value) > 0; value = value[8:] {
				d.chosen = append(d.chosen, wordcount.Amount(value))
			}
			p.sample = append(p.sample, d)
		} else if len(p.contexts[string(word)]) < shownContexts {
			var parts [4][]byte
			key = key[8:]
			for i := range parts {
				parts[i], key = codec.CutText(key)
			}
			// The ends may be in the middle of a character.
			before, after := strings.ToValidUTF8(string(parts[0]), ""), strings.ToValidUTF8(string(parts[2]), "")
			p.contexts[string(word)] = append(p.contexts[string(word)],
				passage{before, string(parts[1]), after, string(parts[3])})
		}
	})
}

const idSize = 24

func appendID(key []byte, id input.ID) []byte {
	for _, n := range [...]int64{id.File, id.Member, id.Record} {
		key = binary.BigEndian.AppendUint64(key, uint64(n))
	}
	return key
}

// target is a word to look for in one group.
type target struct {
	chosen  int // its index among the chosen words, or -1
	keyWord bool
}

// rereader emits each group's first documents, and the contexts whose places
// have the lowest hashes: a fair sample that is the same at any number of ranks.
type rereader struct {
	*comparison
	task    *engine.Task
	reader  *input.Reader
	scanner *words.Scanner
	targets map[string]map[string]*target // by group, then word
	columns int

	best map[*target]shortlist
	tail []byte      // the text before the current chunk
	open []*sighting // those that want text after it
}

type sighting struct{ key, after []byte }

func newRereader(c *comparison, s *survey, t *engine.Task) *rereader {
	r := &rereader{
		comparison: c, task: t, scanner: c.Rule.NewScanner(),
		reader:  input.NewReader(c.corpus.Plan, c.Rule.Boundary(), t.Memory(), t),
		targets: map[string]map[string]*target{}, columns: 1 + len(s.chosen), best: map[*target]shortlist{},
	}
	for _, p := range s.profiles {
		targets := map[string]*target{}
		for i, word := range s.chosen {
			targets[word] = &target{chosen: i}
		}
		for _, u := range p.keyWords {
			targets[u.word] = &target{slices.Index(s.chosen, u.word), true}
		}
		r.targets[p.name] = targets
	}
	return r
}

func (r *rereader) Map(split int) error {
	listed := map[string]int{}
	for d, err := range r.reader.Documents(split) {
		if err != nil {
			return err
		}
		group := r.corpus.Of(d)
		if r.targets[group] == nil {
			continue
		}
		counts, err := r.scan(d, group, split)
		if err != nil {
			return err
		}
		listed[group]++
		if listed[group] <= shownDocuments {
			var value []byte
			for _, n := range counts {
				value = wordcount.AppendAmount(value, n)
			}
			r.task.Emit(appendTexts(appendID(appendTexts(nil, []byte(group), nil), d.ID), []byte(d.Name())), value)
		}
	}
	return nil
}

// scan returns a document's number of words, and then each chosen word's count.
func (r *rereader) scan(d *input.Document, group string, split int) ([]uint64, error) {
	counts, targets := make([]uint64, r.columns), r.targets[group]
	place := binary.BigEndian.AppendUint64(appendID(nil, d.ID), uint64(split))
	for r.tail = r.tail[:0]; r.task.Err() == nil; {
		chunk, err := d.Next()
		if errors.Is(err, io.EOF) {
			r.complete(d, nil)
			break
		} else if err != nil {
			return nil, err
		}
		r.complete(d, chunk)
		for word := range r.scanner.Words(chunk) {
			counts[0]++
			t := targets[string(word)]
			if t == nil {
				continue
			}
			if t.chosen >= 0 {
				counts[1+t.chosen]++
			}
			if hash := xxh3.HashSeed(place, counts[0]); t.keyWord && admit(r.best, t, hash, shownContexts) {
				start, end := r.scanner.Span()
				key := binary.BigEndian.AppendUint64(appendTexts(nil, []byte(group), word), hash)
				key = appendTexts(key, lastBytes(slices.Concat(r.tail, lastBytes(chunk[:start]))), chunk[start:end])
				r.open = append(r.open, &sighting{key, bytes.Clone(chunk[end:min(end+contextBytes, len(chunk))])})
			}
		}
		r.tail = lastBytes(append(r.tail, lastBytes(chunk)...))
	}
	return counts, r.task.Err()
}

// complete adds the next chunk to the open sightings, and emits those that have
// enough. A nil chunk is the document's end.
func (r *rereader) complete(d *input.Document, chunk []byte) {
	r.open = slices.DeleteFunc(r.open, func(s *sighting) bool {
		s.after = append(s.after, chunk[:min(contextBytes-len(s.after), len(chunk))]...)
		if chunk != nil && len(s.after) < contextBytes {
			return false
		}
		r.task.Emit(appendTexts(s.key, s.after, []byte(d.Name())), nil)
		return true
	})
}

func (r *rereader) Flush() error { return nil }

func (r *rereader) Close() { r.reader.Close() }

func lastBytes(text []byte) []byte { return text[max(0, len(text)-contextBytes):] }

func appendTexts(key []byte, texts ...[]byte) []byte {
	for _, text := range texts {
		key = codec.AppendText(key, text)
	}
	return key
}
