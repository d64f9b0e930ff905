// Package stopwords has the lists of "worker count --stopwords CODE", for the Stopwords
// of text.Options. It stands apart so that only the programs which use them link them.
//
// The lists are those that the Bleve search library keeps, from Snowball and Lucene,
// and for Chinese, Hebrew, Japanese and Korean those of github.com/zoomio/stopwords.
package stopwords

import (
	"maps"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/ar"
	"github.com/blevesearch/bleve/v2/analysis/lang/bg"
	"github.com/blevesearch/bleve/v2/analysis/lang/ca"
	"github.com/blevesearch/bleve/v2/analysis/lang/ckb"
	"github.com/blevesearch/bleve/v2/analysis/lang/cs"
	"github.com/blevesearch/bleve/v2/analysis/lang/da"
	"github.com/blevesearch/bleve/v2/analysis/lang/de"
	"github.com/blevesearch/bleve/v2/analysis/lang/el"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/es"
	"github.com/blevesearch/bleve/v2/analysis/lang/eu"
	"github.com/blevesearch/bleve/v2/analysis/lang/fa"
	"github.com/blevesearch/bleve/v2/analysis/lang/fi"
	"github.com/blevesearch/bleve/v2/analysis/lang/fr"
	"github.com/blevesearch/bleve/v2/analysis/lang/ga"
	"github.com/blevesearch/bleve/v2/analysis/lang/gl"
	"github.com/blevesearch/bleve/v2/analysis/lang/hi"
	"github.com/blevesearch/bleve/v2/analysis/lang/hu"
	"github.com/blevesearch/bleve/v2/analysis/lang/hy"
	"github.com/blevesearch/bleve/v2/analysis/lang/id"
	"github.com/blevesearch/bleve/v2/analysis/lang/it"
	"github.com/blevesearch/bleve/v2/analysis/lang/nl"
	"github.com/blevesearch/bleve/v2/analysis/lang/no"
	"github.com/blevesearch/bleve/v2/analysis/lang/pl"
	"github.com/blevesearch/bleve/v2/analysis/lang/pt"
	"github.com/blevesearch/bleve/v2/analysis/lang/ro"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/bleve/v2/analysis/lang/sv"
	"github.com/blevesearch/bleve/v2/analysis/lang/tr"
	zoomio "github.com/zoomio/stopwords"
)

// Bleve's lists have comments, and several words on a line.
var bleveLists = map[string]*[]byte{
	"ar":  &ar.ArabicStopWords,
	"bg":  &bg.BulgarianStopWords,
	"ca":  &ca.CatalanStopWords,
	"ckb": &ckb.SoraniStopWords,
	"cs":  &cs.CzechStopWords,
	"da":  &da.DanishStopWords,
	"de":  &de.GermanStopWords,
	"el":  &el.GreekStopWords,
	"en":  &en.EnglishStopWords,
	"es":  &es.SpanishStopWords,
	"eu":  &eu.BasqueStopWords,
	"fa":  &fa.PersianStopWords,
	"fi":  &fi.FinnishStopWords,
	"fr":  &fr.FrenchStopWords,
	"ga":  &ga.IrishStopWords,
	"gl":  &gl.GalicianStopWords,
	"hi":  &hi.HindiStopWords,
	"hu":  &hu.HungarianStopWords,
	"hy":  &hy.ArmenianStopWords,
	"id":  &id.IndonesianStopWords,
	"it":  &it.ItalianStopWords,
	"nl":  &nl.DutchStopWords,
	"no":  &no.NorwegianStopWords,
	"pl":  &pl.PolishStopWords,
	"pt":  &pt.PortugueseStopWords,
	"ro":  &ro.RomanianStopWords,
	"ru":  &ru.RussianStopWords,
	"sv":  &sv.SwedishStopWords,
	"tr":  &tr.TurkishStopWords,
}

// These have a word or a phrase on each line.
var zoomioLists = map[string]string{
	"he": zoomio.StopWordsHe, "ja": zoomio.StopWordsJa, "ko": zoomio.StopWordsKo, "zh": zoomio.StopWordsZh,
}

// Languages returns the codes that have a list, in order.
func Languages() []string {
	codes := slices.AppendSeq(slices.Collect(maps.Keys(bleveLists)), maps.Keys(zoomioLists))
	slices.Sort(codes)
	return codes
}

// List returns the stop words of the language with a code such as "en", in order, or
// nil if there is no such list.
func List(code string) []string {
	listed := analysis.NewTokenMap()
	if text, found := bleveLists[code]; found {
		for line := range strings.Lines(string(*text)) {
			listed.LoadLine(line)
		}
	}
	for line := range strings.Lines(zoomioLists[code]) {
		if fields := strings.Fields(line); len(fields) == 1 {
			listed.AddToken(fields[0])
		}
	}
	var list []string
	for word := range listed {
		list = append(append(list, word), otherSpellings(code, word)...)
	}
	slices.Sort(list)
	return slices.Compact(list)
}
