package words

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Longest is the size in bytes, before folding, above which a word is skipped.
const Longest = 4096

// folder brings words into the form in which they are counted. It reuses its
// buffers, so a result lasts until the next call.
type folder struct {
	keepCase  bool
	normalise bool
	dotlessI  bool
	keepsZWNJ bool

	visible, compatible, lowered, composed []byte
}

// fold returns the folded word, which may be word itself, and its size as
// Longest measures it.
func (f *folder) fold(word []byte) (folded []byte, size int) {
	if f.keepCase && !f.normalise && bytes.IndexByte(word, ' ') < 0 {
		return word, len(word)
	}
	var allBits byte
	mayChange := false
	for _, c := range word {
		allBits |= c
		if c-'A' < 26 || c == ' ' {
			mayChange = true
		}
	}
	switch staysASCII := allBits < utf8.RuneSelf && (!f.dotlessI || bytes.IndexByte(word, 'I') < 0); {
	case !staysASCII && f.normalise:
		return f.foldUnicode(word)
	case !staysASCII && !f.keepCase:
		f.lowered = f.appendLower(f.lowered[:0], word)
		return f.lowered, len(word)
	case !staysASCII, !mayChange:
		return word, len(word)
	}
	f.lowered = append(f.lowered[:0], word...)
	for i, c := range word {
		if c == ' ' {
			f.lowered[i] = '_'
		} else if c-'A' < 26 && !f.keepCase {
			f.lowered[i] = c + ('a' - 'A')
		}
	}
	return f.lowered, len(word)
}

func (f *folder) foldUnicode(word []byte) (folded []byte, size int) {
	f.visible = f.visible[:0]
	parted := false // by a ZWNJ, from the last visible character
	for len(word) > 0 {
		r, width := utf8.DecodeRune(word)
		if isInvisible(r) {
			parted = parted || r == zwnj && f.keepsZWNJ && size > 0
		} else {
			if parted && unicode.IsLetter(r) {
				f.visible = utf8.AppendRune(f.visible, zwnj)
			}
			size, parted = size+width, false
			if r == '’' {
				f.visible = append(f.visible, '\'')
			} else {
				f.visible = append(f.visible, word[:width]...)
			}
		}
		word = word[width:]
	}
	if size > Longest {
		return f.visible, size
	}
	folded = normalised(norm.NFKC, f.visible, &f.compatible)
	for i, c := range folded {
		if c == ' ' {
			folded[i] = '_'
		}
	}
	if f.keepCase {
		return folded, size
	}
	f.lowered = f.appendLower(f.lowered[:0], folded)
	if !bytes.Equal(f.lowered, folded) {
		folded = normalised(norm.NFC, f.lowered, &f.composed)
	}
	if stem, found := bytes.CutSuffix(folded, []byte("σ")); found {
		if before, _ := utf8.DecodeLastRune(stem); unicode.IsLetter(before) {
			copy(folded[len(stem):], "ς")
		}
	}
	return folded, size
}

func (f *folder) appendLower(dst, word []byte) []byte {
	for len(word) > 0 {
		r, width := utf8.DecodeRune(word)
		if r == 'I' && f.dotlessI {
			r = 'ı'
		}
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
		word = word[width:]
	}
	return dst
}
