package mediawiki

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/input/markup"
)

// tagKind is what an element does in wikitext.
type tagKind uint8

const (
	notTag  tagKind = iota // as in "a <b", or <vector>
	hidden                 // its content is not prose
	literal                // its content is not wikitext
	inline
	parting // it parts words
)

type tag struct {
	name          string
	kind          tagKind
	length        int
	opens, closes bool // neither for <br/>
}

var knownTags = func() map[string]tag {
	tags := map[string]tag{}
	for kind, names := range map[tagKind][]string{
		hidden: {
			"ref", "references", "table", "gallery", "imagemap", "math", "chem", "ce", "score", "timeline", "graph",
			"hiero", "mapframe", "maplink", "syntaxhighlight", "source", "templatestyles", "templatedata",
			"includeonly", "categorytree", "inputbox", "indicator", "section", "pages", "dynamicpagelist",
		},
		literal: {"nowiki", "pre"},
		inline: {
			"a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins",
			"kbd", "mark", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "time", "tt", "u", "var",
			"wbr", "noinclude", "onlyinclude",
		},
		parting: {
			"br", "hr", "p", "div", "center", "blockquote", "poem", "sup", "ul", "ol", "dl", "li", "dt", "dd",
			"h1", "h2", "h3", "h4", "h5", "h6", "tr", "td", "th", "caption", "ruby", "rb", "rp", "rt",
		},
	} {
		for _, name := range names {
			tags[name] = tag{name: name, kind: kind}
		}
	}
	return tags
}()

var tagEnds = setOf("<>")

// tagAt reads the tag at a <, if MediaWiki knows it.
func tagAt(text []byte) tag {
	inside, rest := tagEnds.cut(text[1:])
	if len(rest) == 0 || rest[0] != '>' {
		return tag{}
	}
	length := len(inside) + len("<>")
	inside, closes := bytes.CutPrefix(inside, []byte("/"))
	var lowered [16]byte
	name := lowered[:0]
	for _, c := range inside[:min(len(inside), len(lowered))] {
		if c <= ' ' || c == '/' {
			break
		}
		name = append(name, c|0x20)
	}
	t := knownTags[string(name)]
	t.length, t.closes, t.opens = length, closes, !closes && !bytes.HasSuffix(inside, []byte("/"))
	return t
}

// appendWithoutTags decodes entities too.
func appendWithoutTags(dst, text []byte) []byte {
	for {
		start := bytes.IndexByte(text, '<')
		if start < 0 {
			return markup.AppendUnescaped(dst, text)
		}
		dst, text = markup.AppendUnescaped(dst, text[:start]), text[start:]
		t := tagAt(text)
		switch t.kind {
		case notTag:
			dst, t.length = append(dst, '<'), 1
		case inline:
		default:
			dst = append(dst, ' ')
		}
		text = text[t.length:]
	}
}
