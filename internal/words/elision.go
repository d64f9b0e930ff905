package words

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An elision reports whether what stands before an apostrophe is a word of its own.
type elision func(head []byte, next rune) bool

// French and Catalan elide a few words only: "aujourd'hui" and "porta'l" are whole.
var (
	elidesFrench  = oneOf("c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu")
	elidesCatalan = oneOf("d l m n s t")

	// These also stand before an acronym that is read with a vowel, as in "dell'FBI".
	italianArticles = oneOf("d l un all dall dell nell sull coll quell quest")
)

// elidesItalian lets any word lose its last vowel before another: "senz'altro", "vent'anni".
func elidesItalian(head []byte, next rune) bool {
	last, _ := utf8.DecodeLastRune(head)
	return italianArticles(head, next) || strings.ContainsRune("bcdfghlmnprstvz", unicode.ToLower(last)) &&
		strings.ContainsRune("aeiouhàèéìòù", unicode.ToLower(next))
}

func oneOf(list string) elision {
	heads := bytes.Fields([]byte(list))
	return func(head []byte, _ rune) bool {
		for _, listed := range heads {
			if len(head) == len(listed) && bytes.EqualFold(head, listed) {
				return true
			}
		}
		return false
	}
}

// firstSize returns the size of the elided word that a standard word starts with,
// its apostrophe included, or 0.
func (elides elision) firstSize(word []byte) int {
	const longestHead = 16
	for at := 1; at < min(len(word), longestHead+1); at++ {
		if word[at] != '\'' && !bytes.HasPrefix(word[at:], []byte("’")) {
			continue
		}
		_, size := utf8.DecodeRune(word[at:])
		if next, _ := utf8.DecodeRune(word[at+size:]); elides(word[:at], next) {
			return at + size
		}
		break
	}
	return 0
}
