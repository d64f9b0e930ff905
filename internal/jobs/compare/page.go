package compare

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/report/chart"
)

// checkPagePath refuses now what would fail, or do harm, when the work is done.
func (c *comparison) checkPagePath() error {
	if c.HTML == "" || c.job.Comm().Rank() != 0 {
		return nil
	}
	if page, err := os.Stat(c.HTML); err == nil && !page.Mode().IsRegular() {
		return fault.Usagef("--html needs a plain file, which %s is not", c.HTML)
	}
	if err := disk.CheckFile(c.HTML); err != nil {
		return fault.File("write", c.HTML, err)
	}
	return c.job.Output().Alongside("--html", c.HTML)
}

func (c *comparison) writePage() error {
	s, err := c.survey()
	if err != nil || c.job.Comm().Rank() != 0 {
		return err
	}
	page, err := c.render(s)
	if err != nil {
		return err
	}
	if err := disk.WriteFile(c.HTML, page); err != nil {
		return fault.File("write", c.HTML, err)
	}
	return nil
}

//go:embed page.html
var pageBody string

// view is what the template is given.
type view struct {
	Groups           []groupView
	AllGroups        int
	MinDocuments     uint64
	Chosen           []string
	ChosenByUser     bool
	ChosenCharts     []chart.SVG
	Frequent         [][]wordView // by rank, then group
	Zipf, Vocabulary chart.SVG
}

type groupView struct {
	Name                               string
	Documents, Words, Vocabulary, Once uint64
	Chart                              chart.SVG
	KeyWords                           []wordView
	Sample                             []documentView
}

type wordView struct {
	Word, Rate, Ratio string
	Count, Documents  uint64
	Contexts          []contextView
}

type contextView struct{ Before, Word, After, Document, Path, Direction string }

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
	v := view{AllGroups: len(c.groups), MinDocuments: c.MinDocuments, Chosen: s.chosen, ChosenByUser: len(c.Words) > 0}
	var names []string
	for i, p := range s.profiles {
		v.Groups, names = append(v.Groups, c.groupView(s, p, i)), append(names, p.name)
		for place, u := range p.frequent {
			if place == len(v.Frequent) {
				v.Frequent = append(v.Frequent, make([]wordView, len(s.profiles)))
			}
			v.Frequent[place][i] = wordView{Word: u.word, Rate: fmt.Sprintf("%.1f%%", c.table(u).perMillion()/1e4)}
		}
	}
	for i := range s.chosen {
		v.ChosenCharts = append(v.ChosenCharts, c.chosenChart(s, i))
	}
	v.Zipf, v.Vocabulary = zipfChart(s), vocabularyChart(s)

	title := fmt.Sprintf("What sets %d groups apart", len(c.groups))
	if len(names) <= 5 {
		title = fmt.Sprintf("What sets %s and %s apart", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
	}
	return chart.Page(title, pageBody, v, template.FuncMap{"whole": whole, "next": func(n int) int { return n + 1 }})
}

func (c *comparison) groupView(s *survey, p *profile, colour int) groupView {
	g := groupView{Name: p.name, Documents: p.documents, Words: p.words, Chart: c.keyWordChart(p, colour)}
	for _, b := range p.spectrum {
		g.Vocabulary += b.words
		if b.count == 1 {
			g.Once = b.words
		}
	}
	for _, u := range p.keyWords {
		w := wordView{Word: u.word, Count: u.count, Documents: u.documents, Ratio: ratio(c.table(u))}
		for _, at := range p.contexts[u.word] {
			w.Contexts = append(w.Contexts, contextView{
				excerpt(at.before, true), at.word, excerpt(at.after, false),
				filepath.Base(at.document), at.document, direction(at),
			})
		}
		g.KeyWords = append(g.KeyWords, w)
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

// whole writes a number with commas between its thousands.
func whole(n uint64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", whole(n/1000), n%1000)
}
