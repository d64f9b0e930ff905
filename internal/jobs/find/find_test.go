package find

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/words"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type document struct {
	name, group, text string
	spans             [][]int
}

var (
	sought    = []string{"w0 W1", "w3 w3", "w2 * w0", "nowhere", "w1* w40", "*77", "w0 w1", "w5 w0 w1 w0 w2", "w9000"}
	plainWord = regexp.MustCompile(`[wW]\d+`)
	spaces    = regexp.MustCompile(`\s+`)
)

// corpus writes records, and files that span many stretches, with long gaps between some words.
func corpus(t *testing.T) (folder string, documents []document) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 2, 20_000)
	write := func(name, content string) string {
		name = filepath.Join(folder, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
		return name
	}
	draw := func(words int, gaps ...string) string {
		text := []byte("(")
		for range words {
			text = fmt.Appendf(text, "%c%d%s", "wW"[random.IntN(2)], zipf.Uint64(), gaps[random.IntN(len(gaps))])
		}
		return string(text)
	}
	var records []byte
	for i := range 150 {
		d := document{name: fmt.Sprint("id", i%140), group: fmt.Sprint(1990 + i%3), text: draw([]int{0, 2, 9, 200}[i%4], " ", ", ")}
		records = append(append(records, must(json.Marshal(map[string]string{"id": d.name, "year": d.group, "text": d.text}))...), '\n')
		documents = append(documents, d)
	}
	write("a.jsonl", string(records))
	sparse := "w0" + strings.Repeat(" \n", 50_000) + "w1 w3" + strings.Repeat("-- ", 30_000) + "w3 w3" + strings.Repeat("é", 150_000) + " w77."
	for i, text := range []string{draw(30_000, " ", " ", "\r\n", " — "), sparse} {
		documents = append(documents, document{name: write(fmt.Sprintf("year=1991/%d.txt", i), text), group: "1991", text: text})
	}
	for i, d := range documents {
		documents[i].spans = slices.DeleteFunc(plainWord.FindAllStringIndex(d.text, -1), func(span []int) bool {
			return strings.HasPrefix(d.text[span[1]:], "é") // too long to be a word
		})
	}
	return folder, documents
}

type hit struct{ document, start, phrase int }

func plainHits(documents []document) (hits []hit) {
	for i, d := range documents {
		for start := range d.spans {
			for number, text := range sought {
				terms := strings.Fields(strings.ToLower(text))
				if slices.EqualFunc(terms, d.spans[start:min(start+len(terms), len(d.spans))], func(term string, span []int) bool {
					return must(path.Match(term, strings.ToLower(d.text[span[0]:span[1]])))
				}) {
					hits = append(hits, hit{i, start, number})
				}
			}
		}
	}
	return hits
}

// quote returns the words from first to last, with the gaps around them that are wanted.
func (d document) quote(first, last int, gapBefore, gapAfter bool) (text string) {
	for i := first; i <= last+1; i++ {
		from, to := 0, len(d.text)
		if i > 0 {
			from = d.spans[i-1][1]
		}
		if i < len(d.spans) {
			to = d.spans[i][0]
		}
		if (i > first || gapBefore) && (i <= last || gapAfter) {
			gap := spaces.ReplaceAllString(d.text[from:to], " ")
			if len(gap) > 1000 {
				gap = " … "
			}
			text += gap
		}
		if i <= last {
			text += d.text[to:d.spans[i][1]]
		}
	}
	return strings.TrimSpace(text)
}

// plainRows returns the rows of the hits and documents of one group.
func plainRows(o options, documents []document) (rows []string) {
	hits := plainHits(documents)
	size := 0
	for _, d := range documents {
		size += len(d.spans)
	}
	var quoted []hit
	for number, text := range sought {
		own := slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return h.phrase != number })
		counts := map[int]int{}
		for _, h := range own {
			counts[h.document]++
		}
		for i, d := range documents {
			if o.byDocument && counts[i] > 0 {
				rows = append(rows, fmt.Sprintf("%s\t%s\t%d", text, d.name, counts[i]))
			}
		}
		if !o.byDocument && !o.lines {
			rate := strconv.FormatFloat(float64(len(own))*1e6/float64(size), 'f', -1, 64)
			rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%s", text, len(own), len(counts), rate))
		}
		hash := func(h hit) uint64 { return xxh3.HashStringSeed(documents[h.document].name, uint64(h.start+1)) }
		slices.SortStableFunc(own, func(a, b hit) int { return cmp.Compare(hash(a), hash(b)) })
		quoted = append(quoted, own[:min(len(own), cmp.Or(o.sample, len(own)))]...)
	}
	for _, h := range hits {
		if o.lines && slices.Contains(quoted, h) {
			d, end := documents[h.document], h.start+len(strings.Fields(sought[h.phrase]))
			rows = append(rows, strings.Join([]string{
				sought[h.phrase], d.name, fmt.Sprint(h.start + 1),
				d.quote(max(h.start-o.width, 0), h.start-1, h.start < o.width, true), d.quote(h.start, end-1, false, false),
				d.quote(end, min(end+o.width, len(d.spans))-1, true, end+o.width > len(d.spans)),
			}, "\t"))
		}
	}
	return rows
}

func plainGroupedRows(o options, documents []document) (rows []string) {
	if !o.groups.IsSet() {
		return plainRows(o, documents)
	}
	for _, group := range []string{"1990", "1991", "1992"} {
		for _, row := range plainRows(o, slices.DeleteFunc(slices.Clone(documents), func(d document) bool { return d.group != group })) {
			rows = append(rows, group+"\t"+row)
		}
	}
	return rows
}

func rowsOf(t *testing.T, ranks int, settings engine.Options, folder string, o options) []string {
	t.Helper()
	var result strings.Builder
	settings.Output, settings.Log = output.Options{Stdout: &result}, zerolog.Nop()
	o.rule, o.input.IDField = words.Standard(), "id"
	for _, text := range sought {
		o.queries = append(o.queries, query{text: text})
	}
	if err := engine.RunInProcess(context.Background(), ranks, settings, func(job *engine.Job) error {
		return run(job, []string{folder}, o)
	}); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(result.String(), "\n"), "\n")[1:]
}

func TestRowsMatchAPlainSearchAndThePageIsAlwaysTheSame(t *testing.T) {
	folder, documents := corpus(t)
	page := filepath.Join(t.TempDir(), "page.html")
	for _, o := range []options{
		{}, {byDocument: true}, {lines: true, width: 8}, {lines: true}, {lines: true, width: 3, sample: 5},
		{html: page, width: 2}, {html: page, byDocument: true}, {html: page, lines: true, width: 40, sample: 2},
	} {
		for _, o.groups.Field = range []string{"", "year"} {
			want := plainGroupedRows(o, documents)
			var pages []string
			for ranks, settings := range map[int]engine.Options{1: {}, 3: {Memory: 1 << 20, SplitSize: 9000}} {
				got := rowsOf(t, ranks, settings, folder, o)
				for i := range max(len(got), len(want)) {
					if i >= min(len(got), len(want)) || got[i] != want[i] {
						t.Fatalf("%+v at %d ranks: got %q, want %q", o, ranks, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
					}
				}
				if o.html != "" {
					pages = append(pages, string(must(os.ReadFile(page))))
				}
			}
			if o.html != "" && (pages[0] != pages[1] || !strings.Contains(pages[0], "<mark>")) {
				t.Errorf("%+v: the pages differ, or quote nothing", o)
			}
		}
	}
}
