package markup_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rankfold/rankfold/internal/input/markup"
)

func newReader(text string, isXML bool) io.Reader {
	reader := new(markup.Reader)
	reader.Reset("f", strings.NewReader(text), isXML)
	return reader
}

func TestOnlyTheTextIsLeft(t *testing.T) {
	for _, c := range []struct {
		markup, want string
		isXML        bool
	}{
		{markup: `<!DOCTYPE html><title>A &amp; B</title><p class="x>y">one<P>two`, want: "A & B one two"},
		{markup: `un<b>believ</b>able<td>a</td><td>b<br/>c<sup>1</sup>`, want: "unbelievable a b c 1"},
		{markup: `a<script>if (x<y) "</p>"</script>b<STYLE>p {}</STYLE>c<!-- <p>no -->d`, want: "a b cd"},
		{markup: `<script src="x"/>a<script></script>b<noscript><img alt=no>c</noscript>`, want: "a b c"},
		{markup: `<script><!-- write("<script></script>no") --></script>a<a href=x="y>b<i t = 'c>"'>c<!-->d<p e="`, want: "abcd"},
		{markup: `caf&eacute; &#233;&#xE9; don&rsquo;t &lt;p&gt; AT&T 1 < 2`, want: "café éé don’t <p> AT&T 1 < 2"},
		{markup: `<?xml version="1.0"?><a>one</a><b>t<hi>w</hi>o</b><c><![CDATA[x<y]]></c>`, want: "one two x<y", isXML: true},
	} {
		text, err := io.ReadAll(iotest.OneByteReader(newReader(c.markup, c.isXML)))
		if got := strings.Join(strings.Fields(string(text)), " "); got != c.want || err != nil {
			t.Errorf("%s gives %q, %v", c.markup, got, err)
		}
		if appended := markup.Append(nil, []byte(c.markup)); !c.isXML && string(appended) != string(text) {
			t.Errorf("%s appends %q but streams %q", c.markup, appended, text)
		}
	}
}

func TestBlocksEndParagraphs(t *testing.T) {
	if got := string(markup.Append(nil, []byte("a<br>b<p>c"))); got != "a\nb\n\nc" {
		t.Errorf("got %q", got)
	}
}

// FuzzReader demands the same text wherever the reader's first 64 KiB end.
func FuzzReader(f *testing.F) {
	const seed = `a&eacute;<b c="d>">e<!-- f --><![CDATA[<g>]]><script>h</script >&amp<i`
	for cut := range uint8(len(seed)) {
		f.Add(seed, cut)
	}
	var reader markup.Reader
	spaces := strings.Repeat(" ", 64<<10)
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		before := spaces[cut:]
		reader.Reset("f", io.MultiReader(strings.NewReader(before), strings.NewReader(text)), false)
		_, _ = io.CopyN(io.Discard, &reader, int64(len(before)))
		got, err := io.ReadAll(&reader)
		if want := markup.Append(nil, []byte(text)); err != nil || string(got) != string(want) {
			t.Errorf("streamed %q, %v, but appended %q", got, err, want)
		}
	})
}
