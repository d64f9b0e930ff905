package words

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// normalised returns word in NFC or NFKC: word itself if it already is, else
// the new content of buffer.
func normalised(form norm.Form, word []byte, buffer *[]byte) []byte {
	if form.QuickSpan(word) == len(word) {
		return word
	}
	*buffer = form.Append((*buffer)[:0], word...)
	if bytes.Contains(*buffer, []byte(norm.GraphemeJoiner)) {
		*buffer = appendUnlimited((*buffer)[:0], form, word)
	}
	return *buffer
}

// appendUnlimited normalises by the definition. Package norm puts a joiner into
// every run of over 30 marks, which would change the word.
func appendUnlimited(dst []byte, form norm.Form, word []byte) []byte {
	decomposed := norm.NFD
	if form == norm.NFKC {
		decomposed = norm.NFKD
	}
	var runes []rune
	for _, r := range string(word) {
		runes = append(runes, []rune(decomposed.String(string(r)))...)
	}
	for start := 0; start < len(runes); start++ {
		end := start
		for end < len(runes) && combiningClass(runes[end]) != 0 {
			end++
		}
		slices.SortStableFunc(runes[start:end], func(a, b rune) int {
			return cmp.Compare(combiningClass(a), combiningClass(b))
		})
		start = end
	}
	return append(dst, string(compose(runes))...)
}

// compose applies canonical composition, in place, to ordered characters.
func compose(runes []rune) []rune {
	kept, starter := runes[:0], -1
	for _, r := range runes {
		last := len(kept) - 1
		if starter >= 0 && (starter == last || combiningClass(kept[last]) < combiningClass(r)) {
			pair := norm.NFC.String(string([]rune{kept[starter], r}))
			if composite, size := utf8.DecodeRuneInString(pair); size == len(pair) {
				kept[starter] = composite
				continue
			}
		}
		if combiningClass(r) == 0 {
			starter = len(kept)
		}
		kept = append(kept, r)
	}
	return kept
}

func combiningClass(r rune) uint8 { return norm.NFD.PropertiesString(string(r)).CCC() }
