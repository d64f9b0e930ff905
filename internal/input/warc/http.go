package warc

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	vector "github.com/segmentio/asm/utf8"

	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/markup"
)

// kind is what a Content-Type says of a body.
type kind uint8

const (
	unknown kind = iota
	plainText
	markupText
	notText
)

func kindOf(contentType []byte) kind {
	name := strings.ToLower(string(contentType))
	if end := strings.IndexAny(name, ";, \t"); end >= 0 {
		name = name[:end]
	}
	switch name {
	case "":
		return unknown
	case "text/html", "application/xhtml+xml", "text/xml":
		return markupText
	case "text/css", "text/javascript", "text/ecmascript", "text/x-javascript": // as a page's own are left out
		return notText
	}
	if strings.HasPrefix(name, "text/") {
		return plainText
	}
	return notText
}

// payload is how a body was sent.
type payload struct {
	kind    kind
	charset string
	codings []string // in the order in which they were applied
}

func (p *payload) setType(contentType []byte) {
	if string(contentType) == "text/plain" { // every record of WET
		p.kind = plainText
		return
	}
	p.kind, p.charset = kindOf(contentType), charsetOf(contentType)
}

// readResponse reads past any interim HTTP headers, and the final one. The crawler
// may have identified the body.
func (r *reader) readResponse(identified kind) (payload, error) {
	for {
		lines, err := r.peekHeader(int(min(r.left, longestHeader)))
		if err != nil || !bytes.HasPrefix(lines, []byte("HTTP/")) { // such as a DNS record
			return payload{kind: notText}, err
		}
		_, status, _ := bytes.Cut(lines, []byte(" "))
		isInterim, body := bytes.HasPrefix(status, []byte("1")), payloadOf(lines)
		body.kind = cmp.Or(body.kind, identified)
		r.left -= int64(len(lines))
		if err := r.skip(int64(len(lines))); err != nil || !isInterim {
			return body, err
		}
	}
}

// payloadOf reads an HTTP header. Servers are sloppier than package net/http allows.
func payloadOf(lines []byte) (body payload) {
	var transfer []string
	eachField(lines, func(name, value []byte) {
		switch string(name) {
		case "content-type":
			body.setType(value)
		case "content-encoding":
			body.codings = append(body.codings, codingsOf(value)...)
		case "transfer-encoding":
			transfer = append(transfer, codingsOf(value)...)
		}
	})
	body.codings = append(body.codings, transfer...)
	return body
}

func codingsOf(value []byte) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(string(value)), ",", " "))
}

func charsetOf(contentType []byte) string {
	_, name, _ := strings.Cut(strings.ToLower(string(contentType)), "charset")
	name = strings.TrimLeft(name, "= \"'")
	if end := strings.IndexAny(name, ";, \"'"); end >= 0 {
		return name[:end]
	}
	return name
}

func headOf(body []byte) []byte { return body[:min(len(body), 4<<10)] }

// holdsText looks at a body, since servers call anything HTML, or nothing at all.
func (p *payload) holdsText(body []byte) bool {
	head := headOf(body)
	if _, isText := charset.Detect(head, "utf-8"); !isText || bytes.HasPrefix(head, []byte("%PDF-")) {
		return false
	}
	if p.kind == unknown && bytes.HasPrefix(bytes.TrimLeft(head, padding), []byte("<")) {
		p.kind = markupText
	}
	return p.kind != unknown || len(body) > 0
}

func (p *payload) appendText(dst, text []byte) []byte {
	if p.kind == markupText {
		return markup.Append(dst, text)
	}
	return append(dst, text...)
}

// toUTF8 goes by a byte order mark, then by evident UTF-8, then by the name,
// and last by the page's own word.
func toUTF8(body []byte, name string) (text []byte, isGuess bool) {
	head := headOf(body)
	if marked, ok := charset.Marked(head); ok {
		return marked.Decode(body[marked.Mark:]), false
	}
	if whole := withoutCutCharacter(body); vector.Valid(whole) && !bytes.ContainsAny(head, "\x00\x1b") {
		return whole, false
	}
	if _, err := charset.Named(name); err != nil {
		name = ""
	}
	set, _ := charset.Detect(head, name)
	isDeclared := name != "" || !set.IsUTF8() || bytes.Contains(bytes.ToLower(head), []byte("charset"))
	return set.Decode(body), !isDeclared && !vector.Valid(body)
}

// withoutCutCharacter mends UTF-8 that the crawler cut off at its size limit.
func withoutCutCharacter(body []byte) []byte {
	const smallestLimit = 64 << 10
	for at := len(body) - 1; at >= smallestLimit && at > len(body)-utf8.UTFMax; at-- {
		if !utf8.FullRune(body[at:]) {
			return body[:at]
		}
	}
	return body
}
