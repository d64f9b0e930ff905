package compare

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"path/filepath"
	"strings"

	"github.com/rankfold/rankfold/internal/jobs/internal/pages"
	"github.com/rankfold/rankfold/internal/report/chart"
	"github.com/rankfold/rankfold/internal/words/segment"
)

func (c *comparison) writePage() error {
	s, err := c.survey()
	if err != nil {
		return err
	}
	return pages.Write(c.job, c.HTML, func() ([]byte, error) { return c.render(s) })
}

//go:embed page.html
var pageBody string

// view is what the template is given.
type view struct {
	Groups           []groupView // those that are shown in full
	Periods          []groupView // all, if they are times
	Undated          string      // the one of them that is no time, if any
	AllGroups, Ngram int
	Context          string // "" for the document
	MinDocuments     uint64
	Chosen           []wordView
	ChosenByUser     bool
	UnshownChosen    int
	Zipf, Vocabulary chart.SVG
}

type groupView struct {
	Name                               string
	Documents, Words, Vocabulary, Once uint64
	Chart                              chart.SVG
	KeyWords, Frequent                 []wordView
	Sample                             []documentView
}

type wordView struct {
	Word, Rate, Ratio string
	Count, Documents  uint64
	Chart             chart.SVG
	Contexts          []contextView
}

type contextView struct{ Before, Word, After, Group, Document, Path, Direction string }

type documentView struct {
	Name, Path string
	Words      uint64
	Cells      []cellView
}

type cellView struct {
	Count uint64
	Shade string // from 0 to 1
}

func (c *comparison) render(s *survey) ([]byte, error) {
	v := view{
		AllGroups: len(c.all.groups), Ngram: c.all.length, MinDocuments: c.MinDocuments,
		ChosenByUser: len(c.queries) > 0, UnshownChosen: max(0, len(distinct(c.queries))-shownChosen),
		Zipf: zipfChart(s), Vocabulary: vocabularyChart(s),
	}
	if c.Context != segment.Document {
		v.Context = c.Context.String()
	}
	for i, bars := range c.keyWordCharts(s) {
		v.Groups = append(v.Groups, c.groupView(s, s.profiles[i], bars))
	}
	for _, chosen := range s.chosen {
		v.Chosen = append(v.Chosen, c.chosenView(s, chosen))
	}
	for _, g := range s.periods {
		v.Periods = append(v.Periods, periodView(g, s.keyWords[g.key]))
		if !chart.HasPlace(g.name) {
			v.Undated = g.name
		}
	}
	functions := template.FuncMap{"whole": pages.Whole, "next": func(n int) int { return n + 1 }}
	return chart.Page(title(namesOf(c.all.groups), s.isTimeline()), pageBody, v, functions)
}

func title(names []string, isTimeline bool) string {
	switch last := len(names) - 1; {
	case len(names) <= 5:
		return fmt.Sprintf("What sets %s and %s apart", strings.Join(names[:last], ", "), names[last])
	case isTimeline:
		return "How the words change"
	}
	return fmt.Sprintf("What sets %d groups apart", len(names))
}

func periodView(g *group, keyWords []use) groupView {
	v := groupView{Name: g.name, Documents: g.documents, Words: g.words}
	for _, u := range keyWords[:min(len(keyWords), listedKeyWords)] {
		v.KeyWords = append(v.KeyWords, wordView{Word: u.word})
	}
	return v
}

func (c *comparison) chosenView(s *survey, chosen choice) wordView {
	everywhere := chosen.tables[0].here + chosen.tables[0].elsewhere
	w := wordView{Word: chosen.name, Count: uint64(everywhere), Chart: c.chosenChart(s, chosen)}
	for _, g := range chosen.quoted {
		passages := s.contexts[topicOf(g, chosen.query)]
		w.Contexts = append(w.Contexts, contextViews(passages[:min(len(passages), chosenContexts/len(chosen.quoted))], g.name)...)
	}
	return w
}

func contextViews(passages []passage, group string) (views []contextView) {
	for _, at := range passages {
		views = append(views, contextView{
			excerpt(at.before, true), pages.OneLine(at.word), excerpt(at.after, false),
			group, filepath.Base(at.document), at.document, direction(at),
		})
	}
	return views
}

func (c *comparison) groupView(s *survey, p *profile, bars chart.SVG) groupView {
	g := groupView{Name: p.name, Documents: p.documents, Words: p.words, Chart: bars}
	for _, b := range p.spectrum {
		g.Vocabulary += b.words
		if b.count == 1 {
			g.Once = b.words
		}
	}
	for _, u := range s.keyWords[p.key] {
		g.KeyWords = append(g.KeyWords, wordView{
			Word: u.word, Count: u.count, Documents: u.documents, Ratio: ratio(c.all.table(u)),
			Contexts: contextViews(s.contexts[topicOf(p.group, u.query())], ""),
		})
	}
	for _, u := range p.frequent {
		g.Frequent = append(g.Frequent, wordView{Word: u.word, Rate: chart.Number(c.all.table(u).perMillion()/1e4) + "%"})
	}
	for _, d := range p.sample {
		row := documentView{Name: filepath.Base(d.name), Path: d.name, Words: d.words}
		for i, n := range d.chosen {
			row.Cells = append(row.Cells, cellView{n, fmt.Sprintf("%.2f", 0.6*d.rate(i)/s.highestRate(i))})
		}
		g.Sample = append(g.Sample, row)
	}
	return g
}

func (d document) rate(chosen int) float64 {
	return float64(d.chosen[chosen]) / float64(max(d.words, 1))
}

func (s *survey) highestRate(chosen int) float64 {
	highest := math.SmallestNonzeroFloat64
	for _, p := range s.profiles {
		for _, d := range p.sample {
			highest = max(highest, d.rate(chosen))
		}
	}
	return highest
}

func ratio(t table) string {
	if t.elsewhere == 0 {
		return "only here"
	}
	return fmt.Sprintf("%.1f×", t.here/t.wordsHere/(t.elsewhere/t.wordsElsewhere))
}
