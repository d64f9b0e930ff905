package compare

import (
	"slices"
	"unicode"

	"github.com/rankfold/rankfold/internal/jobs/internal/pages"
)

// excerptWidth is how many narrow characters are shown on each side of a word.
const excerptWidth = 44

// excerpt puts one side of a context on one line, and cuts its far end.
func excerpt(text string, before bool) string {
	runes := []rune(pages.OneLine(text))
	if before {
		slices.Reverse(runes)
	}
	for at, width := 0, 0; at < len(runes); at++ {
		width++
		if unicode.In(runes[at], unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
			width++
		}
		if width > excerptWidth || width > excerptWidth-10 && runes[at] == ' ' {
			runes = append(runes[:at], '…')
		}
	}
	if before {
		slices.Reverse(runes)
	}
	return string(runes)
}

// direction is that of most of a context's letters.
func direction(at passage) string {
	balance := 0
	for _, r := range at.before + at.word + at.after {
		if unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam) {
			balance++
		} else if unicode.IsLetter(r) {
			balance--
		}
	}
	if balance > 0 {
		return "rtl"
	}
	return "ltr"
}
