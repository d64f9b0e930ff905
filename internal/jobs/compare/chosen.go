package compare

import (
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

// query is a word or phrase to look for. One that can never be found has no words.
type query struct {
	phrase.Phrase
	name string // in the rows
}

// parseWords puts the chosen words in the form in which the text's are counted.
func (c *comparison) parseWords() (queries []query) {
	log := c.job.LogOnce()
	for _, written := range c.Words {
		parsed, err := phrase.Parse(c.Rule, written)
		q := query{parsed, parsed.String()}
		if err != nil {
			q.name = c.Rule.Fold(written)
			log.Warn().Msgf("%q is never counted, since %s", written, c.whyNoWords(written))
		} else if parsed.Lossy {
			log.Warn().Msgf("%q is counted as %q, since the word rule drops signs and any stop words", written, q.name)
		}
		queries = append(queries, q)
	}
	return queries
}

func (c *comparison) whyNoWords(written string) string {
	reason := "the word rule finds no word in it; --words verbatim keeps punctuation"
	c.Rule.Spans([]byte(written), func(_, _ int) bool {
		reason = "--stopwords leaves it out"
		return false
	})
	return reason
}

// distinct returns the first of each name.
func distinct(queries []query) (first []query) {
	seen := map[string]bool{}
	for _, q := range queries {
		if !seen[q.name] {
			first, seen[q.name] = append(first, q), true
		}
	}
	return first
}

// arePlainWords reports whether a count of all words has the queries' counts.
func arePlainWords(queries []query) bool {
	return !slices.ContainsFunc(queries, func(q query) bool { return q.Len() > 1 || strings.Contains(q.String(), "*") })
}

// countChosen is countAll for some phrases alone. They are set against the runs of
// --ngram words, or of fewer if one of them is shorter.
func (c *comparison) countChosen(queries []query) (*counts, error) {
	set, length := phrase.NewSet(c.job.Memory()), c.Ngram.Shortest()
	defer set.Close()
	var names []string
	for _, q := range distinct(queries) {
		if q.Len() > 0 {
			set.Add(q.Phrase)
			names, length = append(names, q.name), min(length, q.Len())
		}
	}
	if length > 1 {
		set.Add(phrase.AnyWords(length))
	}
	names = append(names, "") // the groups' sizes
	spread := c.job.Map(chosenSpreadStage, c.corpus.Plan, wordcount.ByWord, func(t *engine.Task) (engine.Mapper, error) {
		m := &chosenMapper{comparison: c, task: t, names: names, length: length, counts: make([]uint64, len(names))}
		m.scanner = phrase.NewScanner(set, c.corpus.Plan, c.Rule, t, phrase.Sink{Begin: m.begin, Add: m.add})
		return m, nil
	})
	return c.measure(spread.Then(chosenUsesStage, usesOrder, addUpUses), length)
}

// chosenMapper makes the records that wordcount.CountByLabel would, with Documents and Sizes.
type chosenMapper struct {
	*comparison
	task    *engine.Task
	scanner *phrase.Scanner
	names   []string // by phrase
	length  int      // of the runs that make a group's size

	label      []byte // of the current document; empty if there is none
	documents  uint64 // 1 if it is whole, and else its label has its ID
	counts     []uint64
	found      []uint32 // the size, and the phrases whose count is not 0
	key, value []byte
}

// size is the phrase that stands for all runs.
func (m *chosenMapper) size() uint32 { return uint32(len(m.names) - 1) }

func (m *chosenMapper) Map(split int) error {
	defer m.end()
	return m.scanner.Scan(split)
}

func (m *chosenMapper) begin(d *input.Document) bool {
	m.end()
	group := m.groupOf(d)
	if group == "" {
		return false
	}
	m.label, m.documents = codec.AppendText(m.label, codec.Text(&group)), 1
	if !d.First || !d.Last {
		m.label, m.documents = d.ID.Append(m.label), 0
	}
	m.found = append(m.found, m.size())
	return true
}

func (m *chosenMapper) add(stretch phrase.Stretch) {
	if m.length == 1 {
		m.counts[m.size()] += uint64(stretch.Words)
	}
	for _, match := range stretch.Matches {
		if m.counts[match.Phrase] == 0 && match.Phrase != m.size() {
			m.found = append(m.found, match.Phrase)
		}
		m.counts[match.Phrase]++
	}
}

func (m *chosenMapper) end() {
	for _, i := range m.found {
		m.key = append(codec.AppendText(m.key[:0], codec.Text(&m.names[i])), m.label...)
		m.value = wordcount.AppendAmount(wordcount.AppendAmount(m.value[:0], m.counts[i]), m.documents)
		m.task.Emit(m.key, m.value)
		m.counts[i] = 0
	}
	m.label, m.found = m.label[:0], m.found[:0]
}

func (m *chosenMapper) Flush() error {
	m.scanner.Report(m.task)
	return nil
}

func (m *chosenMapper) Close() { m.scanner.Close() }
