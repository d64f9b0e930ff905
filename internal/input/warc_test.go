package input_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/format"
)

func warcRecord(kind, block string, fields ...string) string {
	header := slices.Concat([]string{"WARC/1.0", "WARC-Type: " + kind}, fields)
	return fmt.Sprintf("%s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", strings.Join(header, "\r\n"), len(block), block)
}

func response(body string, fields ...string) string {
	header := strings.Join(append([]string{"HTTP/1.1 200 OK"}, fields...), "\r\n")
	return warcRecord("response", header+"\r\n\r\n"+body, "Content-Type: application/http; msgtype=response")
}

const page = "<p>pe<b>ar</b>s<script>x</script>"

// coded returns page in a coding.
func coded(coding string) string {
	var stored bytes.Buffer
	var writer io.WriteCloser = gzip.NewWriter(&stored)
	switch coding {
	case "zlib":
		writer = zlib.NewWriter(&stored)
	case "flate":
		writer, _ = flate.NewWriter(&stored, 1)
	case "br":
		writer = brotli.NewWriter(&stored)
	case "zstd":
		writer, _ = zstd.NewWriter(&stored)
	}
	_, _ = io.WriteString(writer, page) // a buffer takes all
	_ = writer.Close()
	return stored.String()
}

func chunked(body string) string {
	return fmt.Sprintf("3;x=y\r\n%s\r\n%X\r\n%s\r\n0\r\nExpires: never\r\n\r\n", body[:3], len(body)-3, body[3:])
}

func TestWARC(t *testing.T) {
	const html = "Content-Type: text/html"
	one, two := warcRecord("conversion", "one"), warcRecord("conversion", "two")
	zipped := coded("gzip")
	checkExtracts(t, []extract{
		{
			name: "WET", stored: published(t, "two-pages.warc.wet.gz"), options: input.Options{IDField: "url"},
			want: []string{"http://example.org/p1|pears ripen late", "http://example.org/p2|pears fall early"},
		},
		{
			name: "fields", options: input.Options{IDField: "url", GroupField: "language"},
			stored: "\ufeff" + warcRecord("warcinfo", "software: x") +
				warcRecord("conversion", "a", "warc-target-uri:\r\n <u>", "WARC-Identified-Content-Language: eng,fra"),
			want: []string{"u|a|eng,fra"},
		},
		{
			name: "a record that quotes records", stored: one + warcRecord("conversion", "\n"+two+two+"x") + one + two,
			want: squeezed([]string{"f:1|one", "f:2|" + two + two + "x", "f:3|one", "f:4|two"}),
		},
		{
			name: "codings",
			stored: response(chunked(page), html, "Transfer-Encoding: chunked") +
				response(chunked(zipped), html, "transfer-encoding: Chunked", "Content-Encoding: gzip") +
				response(coded("zlib"), html, "Content-Encoding: deflate") +
				response(coded("flate"), html, "Content-Encoding: deflate") +
				response(coded("br"), html, "Content-Encoding: br") +
				response(coded("zstd"), html, "Content-Encoding: zstd") +
				response(page, html, "Content-Encoding: gzip", "Transfer-Encoding: chunked") +
				response(zipped[:len(zipped)-4], html, "Content-Encoding: gzip") +
				response(page, html, "Content-Encoding: identity"),
			want: []string{
				"f:1|pears", "f:2|pears", "f:3|pears", "f:4|pears", "f:5|pears", "f:6|pears", "f:7|pears", "f:8|pears",
				"f:9|pears",
			},
		},
		{
			name: "charsets",
			stored: response("\xe4\xe0", html+`; charset="Windows-1251"`) + response("<meta charset=koi8-r>\xc4\xc1", html) +
				response("да", html+"; charset=iso-8859-1") + response("\xff\xfe\x34\x04\x30\x04", html) +
				response("\x97\x9c<a>", "Content-Type: text/plain;charset=Shift_JIS"),
			want: []string{"f:1|да", "f:2|да", "f:3|да", "f:4|да", "f:5|梨<a>"},
		},
		{
			name: "--encoding", stored: warcRecord("conversion", "\xc4\xc1") + response("\xc4\xc1", html),
			options: input.Options{Encoding: "koi8-r"}, want: []string{"f:1|да", "f:2|да"},
		},
		{
			name: "changed line ends", stored: strings.ReplaceAll(one, "\n", ""),
			want: squeezed([]string{"f|" + one}), warning: "line ends or encoding were changed",
		},
		{name: "no charset", stored: response("caf\xe9 x", html), want: []string{"f:1|café x"}, warning: "Windows-1252"},
		{
			name: "what is no text",
			stored: response("a", "Content-Type: image/png") + response("%PDF-1.4", html) + warcRecord("request", "GET /") +
				response("b{}", "Content-Type: text/css") + warcRecord("response", "dns") + warcRecord("revisit", "") +
				warcRecord("response", "HTTP/1.1 100 Continue\n\nHTTP/1.1 200\n\n"+page),
			want: []string{"f:1|pears"},
		},
		{
			name: "a damaged body", stored: response(zipped[:10]+"\xff\xff\x00", html, "Content-Encoding: gzip") + one,
			want: []string{"f:1|one"}, warning: "skipped f, record at byte 0: its gzip body cannot be decoded",
		},
		{name: "cut short", stored: one + two[:len(two)-6], failure: "f, record at byte 61: the file ends inside"},
		{
			name: "a wrong length", stored: one + strings.Replace(two, ": 3", ": 2", 1) + one,
			failure: "f, record at byte 61: no record starts where",
		},
		{name: "no length", stored: one + strings.Replace(two, ": 3", ": -3", 1), failure: "no valid Content-Length"},
		{
			name: "as text", stored: one, options: input.Options{Format: "text"},
			want: squeezed([]string{"f|" + one}),
		},
		{
			name: "with --strip-markup=false", stored: one, options: input.Options{StripMarkup: format.Off},
			want: squeezed([]string{"f|" + one}),
		},
	})
}
