// Package warc reads web archives (ISO 28500), and the WET files in which Common
// Crawl publishes their text.
package warc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format is binary, because a record's length is in bytes and each has its own encoding.
var Format = format.Format{
	Name:      "warc",
	Extracts:  true,
	Signature: isWARC,
	Recognize: func(*source.Part, *format.Request) format.Match {
		return format.Match{Evidence: format.ByContent, Sharing: format.Surveyed}
	},
	NewReader: func(budget *memory.Budget) format.Reader {
		r := new(reader)
		r.row.Budget, r.stored.Budget, r.decoded.Budget = budget, budget, budget
		return r
	},
	Advise: advise,
	Survey: survey,
	Settle: settle,
	Noun:   "records",
}

var versionLine = lazy.Regexp(`^WARC/\d+\.\d+[ \t]*\r?\n[\w-]+:`)

func isWARC(head []byte) bool {
	head = bytes.TrimLeft(head, padding)
	return bytes.HasPrefix(head, []byte(magic)) && versionLine().Match(head[:min(len(head), 64)])
}

// advise meets a file that an editor has saved as UTF-16, or with CR for line ends.
func advise(part *source.Part) {
	if head := part.Head(); bytes.HasPrefix(head, []byte(magic)) && bytes.Contains(head, []byte("WARC-Type:")) {
		part.Warn("WARC as text", func() string {
			return part.Name + " is WARC whose line ends or encoding were changed, so its headers are read as text too"
		})
	}
}

const (
	textColumn = iota
	urlColumn
	dateColumn
	languageColumn
)

var layout = format.Layout{Columns: record.Columns{"text", "url", "date", "language"}}

type reader struct {
	scanner
	in  *format.Input
	end int64 // records that start here or later belong to other pieces
	row record.Single
	bodyDecoder
}

func (r *reader) Open(in *format.Input) (*format.Layout, error) {
	start := in.Cut.Skip
	if !in.First {
		start += in.Piece.Start
	}
	r.in, r.end = in, math.MaxInt64
	switch {
	case in.Layout != nil && !in.Last:
		r.end = in.Piece.End + in.Cut.Extra
	case in.Layout == nil && !in.First: // with no survey, the first piece reads it all
		r.end = 0
	}
	r.reset(in.Name, in.Bytes(start), start, r.end)
	r.row.Open(in.Name, len(layout.Columns), r.where)
	own := layout
	return &own, nil
}

func (r *reader) Select([]int) {}

func (r *reader) Close() {
	r.row.Shrink()
	r.stored.Shrink()
	r.decoded.Shrink()
}

func (r *reader) Next() (*record.Row, error) {
	row, err := r.nextDocument()
	if errors.Is(err, errCutShort) {
		return nil, r.in.EndsInside(r.where(r.start), "this record")
	}
	return row, err
}

func (r *reader) nextDocument() (*record.Row, error) {
	for {
		if err := r.seek(); err != nil {
			return nil, err
		}
		if r.offset >= r.end {
			return nil, io.EOF
		}
		h, err := r.readHeader()
		if err != nil {
			return nil, err
		}
		isDocument, err := r.readBlock(&h)
		if err != nil {
			return nil, err
		}
		if isDocument {
			return r.row.End(), nil
		}
	}
}

// readBlock fills the row from a record that is a document. It leaves others unread.
func (r *reader) readBlock(h *header) (isDocument bool, _ error) {
	isResponse := bytes.EqualFold(h.recordType, []byte("response"))
	if !isResponse && !bytes.EqualFold(h.recordType, []byte("conversion")) {
		return false, nil
	}
	r.row.Begin()
	r.row.Row.Line = r.start
	r.row.Set(urlColumn, bytes.Trim(h.url, "<>")) // as version 1.0 would have it
	r.row.Set(dateColumn, h.date)
	r.row.Set(languageColumn, h.language)
	var body payload
	if isResponse {
		var err error
		if body, err = r.readResponse(kindOf(h.identifiedType)); err != nil {
			return false, err
		}
	} else {
		body.setType(h.contentType)
		body.kind = cmp.Or(body.kind, plainText)
	}
	body.charset = cmp.Or(r.in.Encoding(), body.charset)
	if body.kind == notText {
		return false, nil
	}
	if longest := chunk.Longest(r.row.Budget); r.left > int64(longest) {
		return false, r.row.Row.Errorf("%w", tooLong(longest))
	}
	if !isResponse && body.kind == plainText && body.charset == "" {
		var err error
		r.row.Fill(textColumn, int(r.left), func(data []byte) []byte {
			data, err = r.appendBlock(data)
			return data
		})
		return true, err
	}
	return r.readBody(&body)
}

// readBody passes over what a server sent amiss, which every crawl has.
func (r *reader) readBody(body *payload) (isDocument bool, err error) {
	r.stored.Data, err = r.appendBlock(r.stored.Reserve(r.stored.Data[:0], int(r.left)))
	if err != nil {
		return false, err
	}
	data, err := r.decode(r.stored.Data, body)
	if errors.Is(err, chunk.ErrTooLong) {
		return false, r.row.Row.Errorf("%w", err)
	} else if err != nil {
		r.in.WarnOfEach("WARC body", func() string { return "skipped " + r.where(r.start) + ": " + err.Error() })
		return false, nil
	}
	if !body.holdsText(data) {
		return false, nil
	}
	text, isGuess := toUTF8(data, body.charset)
	if isGuess {
		r.in.WarnOfEach("WARC encoding", func() string {
			return r.where(r.start) + " names no encoding and is not UTF-8, so it was read as Windows-1252; " +
				"--encoding names another encoding"
		})
	}
	r.row.Fill(textColumn, len(text), func(data []byte) []byte { return body.appendText(data, text) })
	return true, nil
}
