package input_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/format"
)

// extract is a file of a format that takes part of it, and what must come of that.
type extract struct {
	name, stored string
	options      input.Options
	want         []string // NAME|TEXT|GROUP, with one space for any white space
	warning      string
	failure      string
}

func squeezed(documents []string) (texts []string) {
	for _, document := range documents {
		text := strings.Join(strings.Fields(document), " ")
		texts = append(texts, strings.NewReplacer("| ", "|", " |", "|").Replace(text))
	}
	return texts
}

// checkExtracts reads each file, called f, whole and in pieces.
func checkExtracts(t *testing.T, extracts []extract) {
	for _, e := range extracts {
		t.Run(e.name, func(t *testing.T) {
			for _, pieces := range []int{1, 2, 7, 40} {
				e.options.SplitSize = int64(len(e.stored)/pieces + 1)
				seen, err := read(t, "f", e.stored, e.options)
				if (err != nil) != (e.failure != "") || !strings.Contains(fmt.Sprint(err), e.failure) {
					t.Fatalf("in %d pieces: got the error %v, want %q", pieces, err, e.failure)
				}
				if diff := cmp.Diff(e.want, squeezed(seen.documents)); diff != "" && err == nil {
					t.Fatalf("in %d pieces: %s", pieces, diff)
				}
				got := strings.Join(seen.warnings, "\n")
				if (got == "") != (e.warning == "") || !strings.Contains(got, e.warning) {
					t.Fatalf("in %d pieces: got the warnings %q, want %q", pieces, got, e.warning)
				}
			}
		})
	}
}

func published(t testing.TB, name string) string {
	stored, err := os.ReadFile(filepath.Join("testdata", "published", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(stored)
}

func fromWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func dump(pages ...string) string {
	return `<?xml version="1.0"?><mediawiki><siteinfo><namespaces><namespace key="0" />` +
		`<namespace key="14" case="first-letter">Kategorie</namespace></namespaces></siteinfo>` + "\n" +
		strings.Join(pages, "\n") + "\n</mediawiki>\n"
}

func wikiPage(head string, revisions ...string) string {
	for _, text := range revisions {
		head += "<revision><id>9</id><timestamp>2001</timestamp><text bytes='1'>" + text + "</text></revision>"
	}
	return "<page>" + head + "</page>"
}

func TestMediaWiki(t *testing.T) {
	toy, extracted := published(t, "toywiki-pages-articles.xml"), published(t, "wiki_00")
	toyPages := []string{"1|A pear is a fruit. It weighs 9 oz.|Pear", "2|A plum is a fruit.|Plum"}
	fields := input.Options{IDField: "id", GroupField: "title"}
	checkExtracts(t, []extract{
		{name: "a dump", stored: toy, options: fields, want: toyPages},
		{name: "from Windows", stored: fromWindows(toy), options: fields, want: toyPages},
		{
			name: "which pages count", options: input.Options{GroupField: "date"},
			stored: dump(wikiPage("<ns>1</ns>", "talk"), wikiPage(`<ns>0</ns><redirect title="A" />`, "#WEITERLEITUNG"),
				wikiPage("<title>B</title>", "#Redirect [[A]]"), wikiPage("<title>Kategorie:C</title>", "c"),
				wikiPage("<title>D: E</title>", "old", "new &lt;page&gt; [[kategorie:X]]"),
				"<page><ns>0</ns><revision><text deleted='' /></revision></page>",
				"<page><ns>0</ns><revision><model>json</model><text>{}</text></revision></page>"),
			want: []string{"f:1|new <page>|2001", "f:2|"},
		},
		{
			name: "CDATA", stored: dump("<!-- <page> -->", wikiPage("", "a<![CDATA[b </text></page><page>]]>c")),
			want: []string{"f:1|ab </text></page><page>c"},
		},
		{name: "cut short", stored: toy[:len(toy)-60], failure: `f:3: the file ends inside the page "Plum"`},
		{name: "other text", stored: "a", options: input.Options{Format: "mediawiki"}, failure: "no MediaWiki dump"},
		{
			name: "WikiExtractor", stored: fromWindows(extracted), options: fields,
			want: []string{"1|Pear A pear is a fruit.|Pear", "2|Plum A plum is a fruit.|Plum"},
		},
		{
			name: "a page that quotes a header", options: fields,
			stored: `<doc id="7" url="u" title=""A" &amp; B">` + "\n" + `<doc id="8" title="C">` +
				"\n</doc>\n&lt;a href=\"x\"&gt;y&lt;/a&gt; 1 <b\n</doc>\n",
			want: []string{`7|<doc id="8" title="C"> </doc> y 1 <b|"A" & B`},
		},
		{name: "WikiExtractor cut short", stored: extracted[:len(extracted)-9], failure: "f:6: the file ends inside"},
	})
}

func conlluLines(words ...string) (lines string) {
	for _, word := range words {
		if cells := strings.Fields(word + " _"); word != "" && word[0] != '#' {
			word = strings.Join(cells[:3], "\t") + "\tX\t_\t_\t_\t_\t_\t" + cells[3]
		}
		lines += word + "\n"
	}
	return lines
}

func TestCoNLLU(t *testing.T) {
	two := published(t, "two.conllu")
	treebank := conlluLines("1 Ante ante", "", "# newdoc id = a", "# text = # newdoc id = x", "1-2 del _", "1 de de",
		"2 el el", "2.1 va ir", "3 mar mar SpaceAfter=No", "4 . .", "", "1 # #", "", "# newdoc", "1 Fin fin")
	word, times := strings.Repeat("é", 500), 1200
	sentence := conlluLines("1 "+word+" a", "")
	bad := two + "1\tx\n" + conlluLines("2 y y")
	checkExtracts(t, []extract{
		{name: "words", stored: fromWindows(two), want: []string{"f:1|Pears ripen Plums fall"}},
		{name: "upos", stored: two, options: input.Options{Field: "UPOS"}, want: []string{"f:1|NOUN VERB NOUN VERB"}},
		{
			name: "documents", stored: treebank, options: input.Options{IDField: "id"},
			want: []string{"f:1|Ante", "a|del mar. #", "f:3|Fin"},
		},
		{
			name: "lemmas", stored: treebank, options: input.Options{Field: "lemma"},
			want: []string{"f:1|ante", "f:2|de el mar . #", "f:3|fin"},
		},
		{
			name: "CoNLL-U Plus", stored: "# global.columns = ID UPOS FORM NE\n# sent_id = 1\n1\tX\tpears\t*\n",
			want: []string{"f:1|pears"},
		},
		{
			name: "a long document", stored: strings.Repeat(sentence, times) + "# newdoc\n" + two,
			want: squeezed([]string{"f:1|" + strings.Repeat(word+" ", times), "f:2|Pears ripen Plums fall"}),
		},
		{name: "a bad line", stored: bad, failure: "f:11: a word's line needs 10 columns"},
		{
			name: "a skipped line", stored: bad, options: input.Options{Table: format.Options{SkipBadRows: true}},
			want: []string{"f:1|Pears ripen Plums fall y"}, warning: "skipped f:11",
		},
		{name: "a table", stored: "1\t2\t3\t4\t5\t6\t7\t8\t9\t10\n", want: []string{"f|1 2 3 4 5 6 7 8 9 10"}},
	})
}

func TestSubtitles(t *testing.T) {
	const srt = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>N</i>o.\n\n2\n00:00:02,000 --> 00:00:03,000 X1:4\n" +
		"No.\n\n3\n00:00:04,000 --> 00:00:05,000\n1984\n\n1 < 2 --> WEBVTT\n4\n0:0:6,0 --> 0:0:7,0\n42\n"
	checkExtracts(t, []extract{
		{name: "YouTube", stored: published(t, "auto.vtt"), want: []string{"f|pears ripen late now"}},
		{
			name: "YouTube as SRT",
			stored: "1\n0:0,0 --> 0:2,0\n \nno\n\n2\n0:2,0 --> 0:2,01\nno\n \n\n3\n0:2,01 --> 0:4,0\nno\nno\n\n" +
				"4\n0:4,0 --> 0:4,01\nno\n\n5\n0:9,0 --> 0:10,0\nno\nyes\n",
			want: []string{"f|no no yes"},
		},
		{name: "SRT", stored: fromWindows(srt), want: []string{"f|No. No. 1984 1 < 2 --> WEBVTT 42"}},
		{
			name: "WebVTT",
			stored: "WEBVTT - title\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000\n" +
				"<v Ann>R&amp;D\nNOTE well\n\nNOTE a\ncomment\n\n00:03.000 --> 00:04.000\n<ruby>梨<rt>なし</rt></ruby>\n",
			want: []string{"f|R&D NOTE well 梨"},
		},
		{name: "bad times", stored: srt + "\n5\n0:0:8,0 -> 0:0:9,0\nx\n", failure: `f:19: "0:0:8,0 -> 0:0:9,0" is not`},
		{name: "another file", stored: "pears", options: input.Options{Format: "subtitles"}, failure: "it has no cues"},
	})
}

func TestTEI(t *testing.T) {
	tei := func(body string) string { return "<TEI><teiHeader>h</teiHeader>\n<text>" + body + "</text></TEI>" }
	checkExtracts(t, []extract{
		{name: "a letter", stored: published(t, "letter-tei.xml"), want: []string{"f|The orchard has pears and plums."}},
		{
			name: "breaks", stored: tei("or-\n <pb break='no'/><fw>2</fw>\n<lb/>chard<lb/>a<l>b</l><w>c</w><w>d</w>"),
			want: []string{"f|orchard a b c d"},
		},
		{
			name: "alternatives",
			stored: tei("a<choice>\n<orig>v</orig>\n<reg>u</reg>\n</choice>to <subst><del>b</del> <add>c</add></subst>at " +
				"<app><lem>x</lem><rdg>y</rdg></app> <sic>teh</sic> " +
				"<choice><expan>Doctor</expan><abbr>Dr</abbr></choice>"),
			want: []string{"f|auto cat x teh Doctor"},
		},
		{
			name: "names", stored: tei("<name>Ann</name><name>Bo</name>s &amp; <![CDATA[<b>]]><!-- c -->"),
			want: []string{"f|Ann Bos & <b>"},
		},
		{
			name: "a corpus",
			stored: fromWindows("<?xml version='1.0'?>\n<!DOCTYPE x [\n<!ENTITY a 'b'>\n]>\n<t:teiCorpus>" + tei("&a;&amp;a;") +
				"<standOff>s</standOff><t:text>b</t:text></t:teiCorpus>"),
			want: []string{"f|b&a; b"},
		},
		{
			name: "many reads", stored: tei(strings.Repeat("pe-\n  <lb break='no'/>ars ", 9000)),
			want: squeezed([]string{"f|" + strings.Repeat("pears ", 9000)}),
		},
		{name: "cut short", stored: "<TEI>\n<text><p>a", failure: "f:2: the file ends inside <text>"},
	})
}

func TestOnlyBlocksOfTEIEndParagraphs(t *testing.T) {
	const stored = "<TEI><text><p>a<lb/>\nb\n<pb/>\nc\n<l>d</l>\n<l>e</l></p>f</text></TEI>"
	seen, err := read(t, "f", stored, input.Options{})
	if want := []string{"f|\n\n\n\na\nb\nc\nd\ne\n\n\nf\n\n"}; err != nil || !slices.Equal(seen.documents, want) {
		t.Errorf("got %q and %v, want %q", seen.documents, err, want)
	}
}

func TestGutenberg(t *testing.T) {
	book, named := published(t, "book.txt"), input.Options{Format: "gutenberg"}
	checkExtracts(t, []extract{
		{
			name: "named", stored: fromWindows(book + book), options: named,
			want: []string{"f|Pears ripen late. Pears ripen late."},
		},
		{name: "not named", stored: book, want: squeezed([]string{"f|" + book}), warning: "--input-format gutenberg"},
		{
			name: "a mark on two lines", options: named,
			stored: "a\n***START OF THIS PROJECT GUTENBERG EBOOK LONG\nTITLE ***\nb\n* * *\n",
			want:   []string{"f|b * * *"}, warning: "has no line *** END",
		},
		{
			name: "an old book", options: named,
			stored: "a\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*\nb\nEnd of The Project Gutenberg Etext of B\n",
			want:   []string{"f|b"},
		},
		{name: "another file", stored: "pears", options: named, failure: "cannot read f: it has no line *** START"},
	})
}

// FuzzExtracts demands the same documents, or an error, however a file is cut. Run
// it with -fuzzminimizetime 10x.
func FuzzExtracts(f *testing.F) {
	names := []input.FormatName{"mediawiki", "mediawiki", "conllu", "subtitles", "markup", "gutenberg", "warc"}
	for i, name := range []string{
		"toywiki-pages-articles.xml", "wiki_00", "two.conllu", "auto.vtt", "letter-tei.xml", "book.txt",
	} {
		f.Add([]byte(published(f, name)), uint8(i), uint8(3))
	}
	web := response(chunked("<p>pears"), "Content-Type: text/html; charset=koi8-r", "Transfer-Encoding: chunked")
	f.Add([]byte(web+warcRecord("conversion", web)+web), uint8(len(names)-1), uint8(0))
	path := filepath.Join(f.TempDir(), "f")
	f.Fuzz(func(t *testing.T, stored []byte, name, size uint8) {
		if err := os.WriteFile(path, stored, 0o644); err != nil {
			t.Fatal(err)
		}
		options := input.Options{Format: names[int(name)%len(names)]}
		whole, err := readArgument(t, path, options)
		options.SplitSize = int64(len(stored)/8) + int64(size)
		cut, cutErr := readArgument(t, path, options)
		if (err == nil) != (cutErr == nil) || err == nil && !slices.Equal(whole.documents, cut.documents) {
			t.Errorf("read %q (%v) whole and %q (%v) in pieces", whole.documents, err, cut.documents, cutErr)
		}
	})
}
