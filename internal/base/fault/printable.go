package fault

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes a message safe to show, whatever names and data are in it. What
// could steer a terminal or start a line is written as in Go: \x1b, \n. A message
// that needs more lines indents them, and those breaks stay.
func Printable(message string) string {
	var shown strings.Builder
	for rest := message; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		character := rest[:size]
		rest = rest[size:]
		indents := r == '\t' || r == '\n' && (strings.HasPrefix(rest, "  ") || strings.HasPrefix(rest, "\t"))
		steers := unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
		if steers && !indents || !utf8.ValidString(character) {
			character = strings.Trim(strconv.Quote(character), `"`)
		}
		shown.WriteString(character)
	}
	return shown.String()
}
