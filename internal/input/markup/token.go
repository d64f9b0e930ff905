package markup

import "bytes"

// token is what a < starts: a tag, a comment, a script with its content, or the like.
type token struct {
	text      []byte
	separator string
	rest      []byte // the markup after it
}

// tokenAt reads the token at the start of markup. One that is not complete takes
// all of it.
func (s stripper) tokenAt(markup []byte) (t token, isComplete bool) {
	const comment, characterData = "<!--", "<![CDATA["
	if len(markup) < len(characterData) && !s.isWhole {
		return t, false
	}
	switch after := markup[1:]; {
	case startsWithLetter(after):
		return s.tagAt(after, true)
	case len(after) == 0 || after[0] != '/' && after[0] != '!' && after[0] != '?':
		return token{separator: "<", rest: after}, true
	case after[0] == '/' && startsWithLetter(after[1:]):
		return s.tagAt(after[1:], false)
	case bytes.HasPrefix(markup, []byte(comment)):
		_, t.rest, isComplete = bytes.Cut(markup[2:], []byte("-->")) // <!--> is a whole comment
	case bytes.HasPrefix(markup, []byte(characterData)):
		t.text, t.rest, isComplete = bytes.Cut(markup[len(characterData):], []byte("]]>"))
	default: // a declaration or a processing instruction
		_, t.rest, isComplete = bytes.Cut(markup, []byte(">"))
	}
	return t, isComplete
}

func startsWithLetter(text []byte) bool { return len(text) > 0 && (text[0]|0x20)-'a' < 26 }

func isSpace(b byte) bool { return b == ' ' || b-'\t' <= '\r'-'\t' }

func endsName(b byte) bool { return b == '>' || b == '/' || isSpace(b) }

// tagAt reads a tag from its name on.
func (s stripper) tagAt(markup []byte, isStart bool) (t token, isComplete bool) {
	var lowered [len("blockquote") + 1]byte // a longer name is no known one
	name, at := lowered[:0], 0
	for ; at < len(markup) && !endsName(markup[at]); at++ {
		if len(name) < cap(name) {
			name = append(name, markup[at]|0x20)
		}
	}
	at = tagEnd(markup, at)
	if at == len(markup) {
		return t, false
	}
	t = token{separator: s.separator(name), rest: markup[at+1:]}
	if isStart && markup[at-1] != '/' && (string(name) == "script" || string(name) == "style") {
		t.rest = skipHidden(t.rest, name)
		return t, t.rest != nil
	}
	return t, true
}

// tagEnd returns the offset of the > after a tag's attributes, or the length of markup.
func tagEnd(markup []byte, at int) int {
	for ; at < len(markup) && markup[at] != '>'; at++ {
		if markup[at] != '=' {
			continue
		}
		for at++; at < len(markup) && isSpace(markup[at]); {
			at++
		}
		if at < len(markup) && (markup[at] == '"' || markup[at] == '\'') {
			length := bytes.IndexByte(markup[at+1:], markup[at])
			if length < 0 {
				return len(markup)
			}
			at += 1 + length
			continue
		}
		for at < len(markup) && markup[at] != '>' && !isSpace(markup[at]) {
			at++
		}
		at--
	}
	return at
}

// skipHidden returns the markup from a script's or style's end tag on, or nil. Old
// pages wrap a script in a comment, inside which it may write another script.
func skipHidden(markup, name []byte) []byte {
	inComment, inInner := false, false
	for {
		start := bytes.IndexByte(markup, '<')
		if start < 0 {
			return nil
		}
		if inComment && bytes.Contains(markup[:start], []byte("-->")) {
			inComment, inInner = false, false
		}
		switch after := markup[start+1:]; {
		case len(after) > 0 && after[0] == '/' && startsWithName(after[1:], name):
			if !inInner {
				return markup[start:]
			}
			inInner = false
		case bytes.HasPrefix(after, []byte("!--")):
			inComment = true
		case inComment && startsWithName(after, name):
			inInner = true
		}
		markup = markup[start+1:]
	}
}

func startsWithName(text, name []byte) bool {
	return len(text) > len(name) && endsName(text[len(name)]) && bytes.EqualFold(text[:len(name)], name)
}

// separator returns what a tag becomes. Those of HTML that set off a block end a
// paragraph, those within a line leave words whole, and all others separate words.
func (s stripper) separator(name []byte) string {
	switch string(name) {
	case "p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "title", "head", "body", "blockquote", "pre",
		"ul", "ol", "dl", "li", "dt", "dd", "table", "tr", "caption", "hr",
		"section", "article", "aside", "header", "footer", "nav", "main", "figure", "figcaption", "address", "form":
		return "\n\n"
	case "br":
		return "\n"
	case "hi": // TEI's highlighting
		return ""
	case "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd",
		"mark", "nobr", "s", "samp", "small", "span", "strike", "strong", "sub", "tt", "u", "var", "wbr":
		if !s.isXML {
			return ""
		}
	}
	return " "
}
