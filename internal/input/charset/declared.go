package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/rankfold/rankfold/internal/base/lazy"
)

var declaration = lazy.Regexp(`(?i)(?:^<\?xml[^>]*\sencoding|<meta\s[^>]*charset)\s*=\s*["']?([\w-]+)`)

// declaredCharset returns the encoding that an HTML or XML file declares. Files
// that were converted keep their old declaration, so evident UTF-8 overrules it.
func declaredCharset(head []byte) (Charset, bool) {
	head = bytes.TrimLeft(head, " \t\r\n")
	if len(head) == 0 || head[0] != '<' {
		return Charset{}, false
	}
	if isUTF8(head) && utf8.RuneCount(head) < len(head) {
		return Charset{}, false
	}
	match := declaration().FindSubmatch(head)
	if match == nil {
		return Charset{}, false
	}
	declared, err := Named(string(match[1]))
	return declared, err == nil && declared.unit <= 1 && declared.encoding != charmap.Windows1252
}
