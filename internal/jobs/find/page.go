package find

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
	"github.com/rankfold/rankfold/internal/jobs/internal/pages"
	"github.com/rankfold/rankfold/internal/report/chart"
)

const (
	mostBars        = 24
	mostInOneChart  = 6 // phrases
	perMillionWords = "matches in a million words"
)

//go:embed page.html
var pageBody string

// view is what the template is given.
type view struct {
	Documents, Words uint64
	Phrases          []phraseView
	AllPhrases       uint64

	Field     string
	Groups    uint64
	IsTrend   bool
	LeftOut   string // the group that has no place on the axis
	Bars      int    // if some groups have none
	Overviews []chart.SVG
}

type phraseView struct {
	Name, Rate       string
	Count, Documents uint64
	Chart            chart.SVG
	Lines            []lineView
}

type lineView struct {
	Left, Match, Right    string
	Group, Document, Name string // Document is the end of Name
	Position              uint64
}

func (s *search) writePage(found *engine.Dataset) error {
	surveyed, err := s.survey(found)
	if err != nil {
		return err
	}
	return pages.Write(s.job, s.html, func() ([]byte, error) {
		return chart.Page(s.title(), pageBody, s.view(surveyed), template.FuncMap{"whole": pages.Whole, "counted": counted})
	})
}

func (s *search) title() string {
	title := pages.Whole(uint64(s.phrases.Len())) + " phrases"
	if s.phrases.Len() <= 3 {
		title = "“" + strings.Join(s.phrases.names, "”, “") + "”"
	}
	if s.groups.IsSet() {
		title += " by " + s.groups.Field
	}
	return title
}

func (s *search) view(surveyed *survey) view {
	all := surveyed.all
	v := view{
		Documents: all.size.documents, Words: all.size.count, AllPhrases: uint64(s.phrases.Len()),
		Field: s.groups.Field, Groups: uint64(surveyed.allGroups),
	}
	for i, name := range s.phrases.names[:min(s.phrases.Len(), shownPhrases)] {
		total := all.byPhrase[i]
		p := phraseView{Name: name, Rate: chart.Number(total.perMillion(all.size)), Count: total.count, Documents: total.documents}
		for _, l := range surveyed.lines[i] {
			p.Lines = append(p.Lines, s.lineView(l))
		}
		v.Phrases = append(v.Phrases, p)
	}
	if surveyed.allGroups > 1 && surveyed.allGroups <= mostGroups {
		v.addCharts(surveyed.groups)
	}
	return v
}

func (s *search) lineView(l shownLine) lineView {
	visible := func(text []byte) string { return pages.OneLine(string(text)) }
	v := lineView{
		Left: visible(l.left), Match: visible(l.match), Right: visible(l.right),
		Name: visible(l.document), Position: uint64(l.position),
	}
	if v.Document = v.Name; s.input.IDField == "" {
		v.Document = path.Base(v.Name)
	}
	if s.groups.IsSet() {
		v.Group = visible(groups.Name(l.place))
	}
	return v
}

func counted(n uint64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return pages.Whole(n) + " " + many
}

func (v *view) addCharts(byGroup []*figures) {
	var names []string
	for _, g := range byGroup {
		names = append(names, g.name)
	}
	if v.IsTrend = chart.IsTimeline(names); v.IsTrend {
		v.addTrends(byGroup, names)
	} else {
		v.addBars(byGroup)
	}
}

func (v *view) addTrends(byGroup []*figures, names []string) {
	trend := func(title, unit string, courses ...chart.Course) chart.SVG {
		return chart.Trend{Title: title, Over: v.Field, Unit: unit, Groups: names, Series: courses}.SVG()
	}
	var courses []chart.Course
	for i, p := range v.Phrases {
		course := chart.Course{Name: p.Name}
		for _, g := range byGroup {
			rate := math.NaN() // which is left out
			if g.size.count > 0 {
				rate = g.byPhrase[i].perMillion(g.size)
			}
			course.Values = append(course.Values, rate)
		}
		courses = append(courses, course)
		v.Phrases[i].Chart = trend(p.Name, perMillionWords, course)
	}
	if len(courses) > 1 && len(courses) <= mostInOneChart {
		v.Overviews = append(v.Overviews, trend("All the phrases", perMillionWords, courses...))
	}
	sizes := chart.Course{Name: "words"}
	for _, g := range byGroup {
		sizes.Values = append(sizes.Values, float64(g.size.count))
		if !chart.HasPlace(g.name) {
			v.LeftOut = fmt.Sprintf("%s, with %s,", g.name, counted(g.size.documents, "document", "documents"))
		}
	}
	v.Overviews = append(v.Overviews, trend("Words in each group", "words", sizes))
}

func (v *view) addBars(byGroup []*figures) {
	if len(byGroup) > mostBars {
		slices.SortStableFunc(byGroup, func(a, b *figures) int { return cmp.Compare(b.size.count, a.size.count) })
		byGroup, v.Bars = byGroup[:mostBars], mostBars
	}
	sizes := chart.Bars{Title: "Words in each group", Unit: "words"}
	for _, g := range byGroup {
		sizes.Bars = append(sizes.Bars, chart.Bar{Label: g.name, Values: []float64{float64(g.size.count)}})
	}
	v.Overviews = append(v.Overviews, sizes.SVG())
	for i, p := range v.Phrases {
		bars := chart.Bars{Title: p.Name, Unit: perMillionWords}
		for _, g := range byGroup {
			bars.Bars = append(bars.Bars, chart.Bar{Label: g.name, Values: []float64{g.byPhrase[i].perMillion(g.size)}})
		}
		v.Phrases[i].Chart = bars.SVG()
	}
}
