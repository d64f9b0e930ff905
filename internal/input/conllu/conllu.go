// Package conllu reads treebanks in CoNLL-U, the format of Universal Dependencies.
package conllu

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format has a record for each newdoc, and one for the sentences before the first.
var Format = format.Format{
	Name:      "conllu",
	Extracts:  true,
	Recognize: recognize,
	NewReader: func(budget *memory.Budget) format.Reader {
		return &reader{row: record.Single{Buffer: record.Buffer{Budget: budget}}}
	},
}

// The columns keep the numbers that they have in a word's line, but for the first and last.
var columns = record.Columns{"text", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc", "id"}

const (
	textColumn  = 0
	formColumn  = 1
	headColumn  = 6
	miscColumn  = 9
	idColumn    = 10
	wordColumns = 10

	// longText is the size from which a document's text is a stream.
	longText = 512 << 10
)

func recognize(part *source.Part, _ *format.Request) format.Match {
	head := bytes.TrimSpace(part.Head())
	evidence := format.ByName
	if startsAsTreebank(head, part.Extension) {
		evidence = format.ByContent
	} else if part.Extension != ".conllu" && part.Extension != ".conllup" {
		return format.Match{}
	}
	return format.Match{Evidence: evidence, Sharing: format.Anywhere}
}

// startsAsTreebank must not take a table of ten columns whose first row is numbered 1.
func startsAsTreebank(head []byte, extension string) bool {
	if len(head) == 0 || head[0] != '#' && head[0] != '1' || bytes.IndexByte(head, '\t') < 0 {
		return false
	}
	words, hasComment := newWordReader(head), false
	for len(head) > 0 {
		var line []byte
		line, head = chunk.CutLine(head)
		if len(line) == 0 || line[0] == '#' {
			name, _ := commentOf(line)
			hasComment = hasComment || slices.Contains([]string{"sent_id", "text", "newdoc id", "newdoc"}, string(name))
			continue
		}
		if words.read(line) != nil {
			return false
		}
		isBlank := func(cell []byte) bool { return string(cell) == "_" }
		parent := words.cells[headColumn]
		isLikeWord := (isBlank(parent) || isNumber(parent)) && slices.ContainsFunc(words.cells[:], isBlank)
		return hasComment || isLikeWord && extension != ".tsv"
	}
	return false
}

// commentOf reads # NAME = VALUE.
func commentOf(line []byte) (name, value []byte) {
	name, value, _ = bytes.Cut(bytes.TrimPrefix(line, []byte("#")), []byte("="))
	return bytes.TrimSpace(name), bytes.TrimSpace(value)
}

// newdoc reports whether a line starts a document, and its id.
func newdoc(line []byte) (id []byte, ok bool) {
	if len(line) == 0 || line[0] != '#' {
		return nil, false
	}
	name, id := commentOf(line)
	return id, string(name) == "newdoc id" || string(name) == "newdoc" || string(name) == "newdoc_id"
}

type reader struct {
	format.Cursor
	in    *format.Input
	words wordReader
	texts []text // of the selected columns, but for the id
	row   record.Single

	mayStream    bool
	isAtStart    bool // of the file
	isInDocument bool
	unread       []byte // of a streamed text
}

func (r *reader) Open(in *format.Input) (*format.Layout, error) {
	r.Cursor, r.in, r.words = format.NewCursor(in.Part, chunk.Lines), in, newWordReader(in.Head())
	r.isAtStart, r.isInDocument = in.First, false
	r.row.Open(in.Name, len(columns), r.Where)
	return &format.Layout{Columns: columns}, nil
}

func (r *reader) Select(selected []int) {
	r.texts = r.texts[:0]
	for _, column := range selected {
		if column != idColumn {
			r.texts = append(r.texts, text{column: column})
		}
	}
	request := r.in.Request
	r.mayStream = len(r.texts) == 1 && selected[0] != idColumn && !request.IsTable && request.StripMarkup != format.On
}

func (r *reader) Close() {
	r.row.Shrink()
	clear(r.texts)
}

func (r *reader) Next() (*record.Row, error) {
	for r.isInDocument { // the caller has left a stream unread
		if err := r.readSome(longText); err != nil {
			return nil, err
		}
	}
	isMarked, err := r.begin()
	if err != nil {
		return nil, err
	}
	limit := chunk.Longest(r.row.Budget)
	if r.mayStream {
		limit = longText
	}
	if err := r.readSome(limit); err != nil {
		return nil, err
	}
	switch {
	case r.isInDocument && !r.mayStream:
		return nil, r.row.Row.Errorf("the document is longer than %s, so a job can have only its text and id",
			memory.Size(limit))
	case r.isInDocument:
		r.row.Row.Rest, r.unread = r, nil
	case !isMarked && r.words.count == 0:
		return r.Next()
	}
	for _, text := range r.texts {
		r.row.Set(text.column, text.data)
	}
	return r.row.End(), nil
}

// begin moves into the part's next document.
func (r *reader) begin() (isMarked bool, _ error) {
	r.row.Begin()
	r.words.count = 0
	for !r.isAtStart && !isMarked {
		if err := r.Fill(false); err != nil {
			return false, err
		}
		var line, id []byte
		line, r.Rest = chunk.CutLine(r.Rest)
		if id, isMarked = newdoc(withoutMark(line)); isMarked {
			r.row.Set(idColumn, id)
		}
	}
	r.isAtStart, r.isInDocument = false, true
	return isMarked, nil
}

// withoutMark drops the byte order mark of a file that was joined to another.
func withoutMark(line []byte) []byte { return bytes.TrimPrefix(line, []byte("\ufeff")) }

// readSome replaces the texts with the rest of the document, or about limit bytes of it.
func (r *reader) readSome(limit int) error {
	for i := range r.texts {
		r.texts[i].data = r.texts[i].data[:0]
	}
	for size := 0; size < limit; {
		err := r.Fill(true)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line, rest := chunk.CutLine(r.Rest)
		line = withoutMark(line)
		if _, isNext := newdoc(line); isNext || err != nil {
			r.endSentence()
			r.isInDocument = false
			return nil
		}
		if err := r.take(line); err != nil {
			return err
		}
		r.Rest, size = rest, 0
		for i := range r.texts {
			size += len(r.texts[i].data)
		}
	}
	return nil
}

func (r *reader) take(line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 {
		r.endSentence()
		return nil
	} else if line[0] == '#' {
		return nil
	}
	if err := r.words.read(line); err != nil {
		return r.badLine(err)
	}
	for i := range r.texts {
		r.texts[i].add(&r.words)
	}
	return nil
}

// badLine loses only that line, and not its document. Its error is no BadRow, since
// Next could not go on after it.
func (r *reader) badLine(cause error) error {
	if isLast := !bytes.ContainsAny(r.Rest, "\r\n"); isLast && r.in.MayBeCutShort() {
		r.in.NoteCutShort()
		return nil
	}
	if !r.in.Request.SkipBadRows {
		return fmt.Errorf("%s: %w; --skip-bad-rows goes on without such lines", r.Where(0), cause)
	}
	r.in.WarnOfEach("bad row", func() string { return "skipped " + r.Where(0) + ": " + cause.Error() })
	return nil
}

func (r *reader) endSentence() {
	r.words.covered = 0
	for i := range r.texts {
		r.texts[i].endSentence()
	}
}

// Read gives the rest of a long document's text.
func (r *reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if !r.isInDocument {
			return 0, io.EOF
		}
		if err := r.readSome(longText); err != nil {
			return 0, err
		}
		r.unread = r.texts[0].data
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
