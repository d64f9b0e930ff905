package tokens

import "unicode/utf8"

// verbatimTokenSize returns the size of the token that text starts with, under
// --words verbatim. A run of punctuation stays one token, since that makes fewer.
func verbatimTokenSize(text []byte) int {
	wasInWord := isWordByte[text[0]]
	for at := 1; at < len(text); at++ {
		b := text[at]
		inWord := isWordByte[b] ||
			mayJoin(b) && isWordByte[text[at-1]] && at+1 < len(text) && isWordByte[text[at+1]]
		if isSpace(b) || leadsIdeograph(text[at:]) || inWord != wasInWord && b|text[at-1] < utf8.RuneSelf {
			return at
		}
		wasInWord = inWord
	}
	return len(text)
}

// mayJoin reports whether Unicode lets an ASCII punctuation mark stand inside a word.
func mayJoin(b byte) bool {
	return b == '\'' || b == '.' || b == ',' || b == ':' || b == ';' || b == '"'
}

var isWordByte = func() [256]bool {
	table := isTokenByte
	table['_'] = true
	return table
}()
