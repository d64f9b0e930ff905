package mediawiki

import (
	"bytes"
	"slices"
)

var linkMarks = setOf("[]'_")

// resolveLinks leaves the labels of links. It drops emphasis and switches such as __TOC__ too.
func (s *stripper) resolveLinks(dst, text []byte) []byte {
	s.open = s.open[:0]
	isExternal := false // inside [URL label]
	for {
		before, rest := linkMarks.cut(text)
		dst = append(dst, before...)
		if len(rest) == 0 {
			return dst
		}
		isDouble, used := len(rest) > 1 && rest[1] == rest[0], 1
		switch {
		case rest[0] == '\'':
			used = runOf(rest)
			dst = append(dst, rest[:apostrophesIn(used)]...)
		case rest[0] == '_' && isDouble && switchLength(rest) > 0:
			used = switchLength(rest)
		case rest[0] == '[' && addressLength(rest) > 0:
			used, isExternal = addressLength(rest), true
		case rest[0] == '[' && isDouble && addressLength(rest[1:]) == 0 && len(s.open) < deepest:
			s.open = append(s.open, opening{at: len(dst)})
			dst, used = append(dst, "[["...), 2
		case rest[0] == ']' && isDouble && len(s.open) > 0 && (!isExternal || runOf(rest[:min(len(rest), 3)]) == 2):
			dst, used = s.closeLink(dst), 2
		case rest[0] == ']' && isExternal:
			isExternal = false
		default:
			dst = append(dst, rest[0])
		}
		text = rest[used:]
	}
}

// apostrophesIn returns how many of a run are text: 2 start italics, 3 bold, and 5 both.
func apostrophesIn(run int) int {
	if run == 1 || run == 4 {
		return 1
	}
	return max(run-5, 0)
}

func (s *stripper) closeLink(dst []byte) []byte {
	start := s.open[len(s.open)-1].at
	s.open = s.open[:len(s.open)-1]
	target, label, hasLabel := bytes.Cut(dst[start+len("[["):], []byte("|"))
	target = bytes.TrimSpace(target)
	switch {
	case s.site.hides(target, hasLabel):
		return append(dst[:start], ' ')
	case len(label) == 0:
		return append(dst[:start], bytes.TrimPrefix(target, []byte(":"))...)
	}
	return append(dst[:start], label...)
}

var (
	addressEnds = setOf(" \t\n]<[\"")
	schemes     = []string{"http://", "https://", "//", "ftp://", "mailto:", "irc://", "news:", "git://"}
)

// addressLength returns the length of the [URL that text starts with, or 0.
func addressLength(text []byte) int {
	text = text[1:]
	hasScheme := slices.ContainsFunc(schemes, func(scheme string) bool {
		return len(text) > len(scheme) && text[0]|0x20 == scheme[0] && bytes.EqualFold(text[:len(scheme)], []byte(scheme))
	})
	if !hasScheme {
		return 0
	}
	address, _ := addressEnds.cut(text)
	return 1 + len(address)
}

// switchLength returns the length of the __NAME__ that text starts with, or 0.
func switchLength(text []byte) int {
	const longest = 64
	name, _, isClosed := bytes.Cut(text[2:min(len(text), longest)], []byte("__"))
	isCapitals := bytes.Equal(name, bytes.ToUpper(name)) && !bytes.Equal(name, bytes.ToLower(name))
	if !isClosed || !isCapitals || bytes.ContainsAny(name, " \n") {
		return 0
	}
	return len(name) + 4
}
