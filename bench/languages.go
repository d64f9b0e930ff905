package main

import (
	"bufio"
	"bytes"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"
)

// languagesSuite sets --language beside ICU alone, and the other word rules beside the standard one.
func languagesSuite(b *bench) {
	fmt.Print("\n| work | rankfold | beside it | ratio |\n|---|---|---|---|\n")
	row := func(name string, measure func() []string) {
		if b.wants(name) {
			fmt.Printf("| %s | %s |\n", name, strings.Join(measure(), " | "))
		}
	}
	for _, locale := range []string{"zh-cn", "ja", "th", "km"} {
		row("`--language "+locale[:2]+"`, one thread", func() []string { return b.besideICU(locale) })
	}
	for _, c := range []struct{ locale, flags string }{
		{"tr", "--language tr"}, {"fr", "--language fr"}, {"ca", "--language ca"},
		{"he", "--language he"}, {"fa", "--language fa"}, {"de", "--language de --stopwords de --stem"},
	} {
		row("`"+c.flags+"`", func() []string {
			text := b.translations(c.locale, 200e6)
			tailored := b.count("languages.tsv", append(strings.Fields(c.flags), text)...)
			return timesAsLong(b.measure(tailored, b.count("languages-standard.tsv", text)), "the standard rule")
		})
	}
}

func (b *bench) besideICU(locale string) []string {
	program := b.cached("boundaries", func(path string) {
		command{args: []string{"cc", "-O2", "-o", path, "bench/plainicu/boundaries.c", "-licuuc"}}.run()
	})
	text := b.translations(locale, 60e6)
	ours := b.count("languages.tsv", "--language", locale, "--threads", "1", text)
	peer := command{name: "ICU alone", args: []string{program, text}, stdout: b.path("languages-icu.txt")}
	times := b.measure(ours, peer)
	counted := 0.0
	for line := range strings.Lines(string(must(os.ReadFile(ours.result)))) {
		counted += must(strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, '\t'):]), 64))
	}
	// The rules differ a little outside the unspaced scripts, as at an underscore.
	found := must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(peer.stdout)))), 64))
	if math.Abs(counted/found-1) > 0.05 {
		failf("%s: the worker counts %.0f words, and ICU finds %.0f", locale, counted, found)
	}
	share := times[1].wall.Seconds() / times[0].wall.Seconds()
	return []string{times[0].String(), fmt.Sprintf("%s %v", peer.name, times[1]), fmt.Sprintf("%.2f× as fast", share)}
}

// translations returns a file of about so many bytes, with copies of LibreOffice's longer messages in a language.
func (b *bench) translations(locale string, size int) string {
	return b.file("messages-"+locale+".txt", func(out *bufio.Writer) {
		var text []byte
		for message := range bytes.SplitSeq(joinFiles(b.debian("libreoffice-l10n-"+locale), "/LC_MESSAGES/", ".mo"), []byte{0}) {
			isTranslated := utf8.RuneCount(message) < len(message) && !bytes.Contains(message, []byte{4}) // which follows a key's context
			if len(message) >= 40 && utf8.Valid(message) && isTranslated {
				text = append(append(text, message...), '\n')
			}
		}
		writeCopies(out, text, size/len(text))
	})
}
