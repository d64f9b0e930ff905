package find

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

// query is a phrase, or the path of a file of them.
type query struct {
	text   string
	isFile bool
}

// queryFlag is --phrase or --phrases, which share a list so that it keeps the order given.
type queryFlag struct {
	queries *[]query
	isFile  bool
}

func (f queryFlag) Set(text string) error {
	*f.queries = append(*f.queries, query{text, f.isFile})
	return nil
}

func (f queryFlag) String() string {
	var texts []string
	for _, q := range *f.queries {
		if q.isFile == f.isFile {
			texts = append(texts, q.text)
		}
	}
	return strings.Join(texts, "\n")
}

func (queryFlag) Type() string { return "string" }

// smallList is the memory that phrases may take whatever --memory is.
const smallList = 24 << 20

// phrases are what is looked for.
type phrases struct {
	*phrase.Set
	names []string // as given

	job        *engine.Job
	rule       *words.Rule
	lossy      int
	firstLossy string
	hasGlob    bool
}

// load reads the phrases on rank 0, and gives them to all ranks.
func (p *phrases) load(queries []query) error {
	for _, q := range queries {
		var err error
		if q.isFile {
			err = p.addFile(q.text)
		} else {
			p.job.Uses(q.text)
			err = p.add(q.text, func() string { return "--phrase" })
		}
		if err != nil {
			return err
		}
	}
	if p.lossy > 0 {
		p.job.LogOnce().Warn().Msgf("the word rule drops signs or stop words from phrases (%d in all), "+
			"so %s; --words verbatim keeps signs", p.lossy, p.firstLossy)
	}
	if p.hasGlob && p.rule.Stems() {
		p.job.LogOnce().Warn().Msg("with --stem, a word with * is matched against stems, so famil* finds families " +
			"and family* does not; keep only the start of the stem")
	}
	return nil
}

func (p *phrases) addFile(path string) error {
	text, err := p.job.ReadForAll("--phrases", path)
	if err != nil {
		return err
	}
	p.job.Uses(xxh3.Hash(text))
	if len(bytes.TrimSpace(text)) == 0 {
		return fault.Usagef("--phrases %s is empty; write a phrase on each line", path)
	}
	for number := 1; len(text) > 0 && err == nil; number++ {
		var line []byte
		if line, text = input.CutLine(text); len(bytes.TrimSpace(line)) > 0 {
			err = p.add(string(line), func() string { return fmt.Sprintf("%s:%d:", path, number) })
		}
	}
	return err
}

func (p *phrases) add(text string, where func() string) error {
	text = strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
	parsed, err := phrase.Parse(p.rule, text)
	switch {
	case text == "":
		return fault.Usagef("%s is empty; give one or more words", where())
	case err != nil:
		return fault.Usagef("%s %q %v; --words verbatim finds punctuation, and stop words are never found", where(), text, err)
	case parsed.Lossy && p.lossy == 0:
		p.firstLossy = fmt.Sprintf("%q is looked for as %q", text, parsed)
	}
	if parsed.Lossy {
		p.lossy++
	}
	p.Add(parsed)
	p.hasGlob = p.hasGlob || parsed.HasGlob()
	p.names = append(p.names, text)
	return p.charge(text)
}

// charge counts a phrase's name against the memory, and fails if the threads' tallies would not fit.
func (p *phrases) charge(name string) error {
	const header, collectorSlack = 16, 2
	budget := p.job.Memory()
	budget.Charge(collectorSlack * int64(header+len(name)))
	if budget.Used()+int64(p.job.Threads()*p.Len())*bytesPerTally > budget.Limit()*3/4+smallList {
		return fmt.Errorf("only the first %d phrases fit --memory %v; raise it, or look for fewer at a time",
			p.Len(), p.job.MemoryLimit())
	}
	return nil
}
