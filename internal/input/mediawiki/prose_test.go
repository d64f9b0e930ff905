package mediawiki

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var proseCases = map[string]string{
	"'''Pears''' and ''plum''s, l''''a'''":                        "Pears and plums, l'a",
	"[[fruit]]s [[Pyrus|pear tree]] [[:Category:A]] [[wikt:a|b]]": "fruits pear tree Category:A b",
	"a[[File:P.jpg|thumb|A [[b|c]] [http://x d]]]e":               "a e",
	"[[Bild:P.PNG\n|left\n|x]] a [[Category:B|c]] [[de:Birne]]":   "a",
	"[[Star Wars: A New Hope]] [http://x.org/a b c] [//x] [1]":    "Star Wars: A New Hope b c [1]",
	"a{{b|{{c|{{{1|}}}}}|\n|}}d {e} {{f":                          "a d {e} {{f",
	"a<ref name=x/>b<REF>c}}</ref >d<!-- {{ -->e <ref>f":          "a b de f",
	"{{a|<math>}}</math>}}b <nowiki>[[c]] {{d}} <b></nowiki>":     "b [[c]] {{d}} <b>",
	"a\n:{| class=x\n|b\nc\n{|\n|d\n|}\ne\n|}\nf":                 "a f",
	"{{top}}\n|-\n! a\n| b\n|}\nc\n{|\n|d\n{{end}}\ne":            "c e",
	"<table><tr><td><table>a</table>b</table>c":                   "c",
	"== A ==\n* b\n#: c\n----\n__NOTOC__ __init__":                "A b c __init__",
	"H<sub>2</sub>O<br/>a&nbsp;b &eacute; x <y <vector>":          "H2O a b é x <y <vector>",
}

func proseOf(wikitext string) string {
	s := stripper{site: siteOf(nil)}
	return string(s.appendProse(nil, []byte(wikitext)))
}

func TestProse(t *testing.T) {
	for wikitext, want := range proseCases {
		if got := strings.Join(strings.Fields(proseOf(wikitext)), " "); got != want {
			t.Errorf("%q gave %q, want %q", wikitext, got, want)
		}
	}
}

func FuzzProse(f *testing.F) {
	for wikitext := range proseCases {
		f.Add(wikitext)
	}
	f.Fuzz(func(t *testing.T, wikitext string) {
		got := proseOf(wikitext)
		if utf8.ValidString(wikitext) && !utf8.ValidString(got) || len(got) > 2*len(wikitext)+1 {
			t.Errorf("%q gave %q", wikitext, got)
		}
	})
}
