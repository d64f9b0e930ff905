package markup

import (
	"bytes"

	"github.com/rankfold/rankfold/internal/base/lazy"
)

const mostEntities = 10_000

// entities are those that an XML file declares. They are not expanded inside each
// other, so that a small file cannot give a huge text.
type entities map[string][]byte

var entityDeclaration = lazy.Regexp(`<!ENTITY\s+([\w.-]{1,32})\s+(?:"([^"]{0,256})"|'([^']{0,256})')`)

func (e *entities) learn(declaration []byte) {
	match := entityDeclaration().FindSubmatch(declaration)
	if match == nil || len(*e) == mostEntities {
		return
	}
	if *e == nil {
		*e = entities{}
	}
	(*e)[string(match[1])] = appendText(appendText(nil, match[2]), match[3])
}

func (e *entities) appendText(dst, text []byte) []byte {
	done := 0
	for at := 0; len(*e) > 0; {
		length := bytes.IndexByte(text[at:], '&')
		if length < 0 {
			break
		}
		at += length + 1
		name, _, isEnded := bytes.Cut(text[at:min(at+longestEntity, len(text))], []byte(";"))
		if value, isDeclared := (*e)[string(name)]; isDeclared && isEnded {
			dst = append(appendText(dst, text[done:at-1]), value...)
			done = at + len(name) + 1
		}
	}
	return appendText(dst, text[done:])
}
