package find

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/words/phrase"
)

const hashSize, positionSize = 8, 8

// concordance makes the records that quote matches.
type concordance struct {
	*mapper
	window     *phrase.Window[quotation]
	selections []*selection

	key, value []byte
}

// selection chooses the matches for one kind of record.
type selection struct {
	kind     byte
	phrases  int // only the first so many
	best     wordcount.Shortlists
	admitted uint64
}

type quotation struct {
	kind   byte
	phrase uint32
	start  int64 // the words before it
	hash   uint64
}

func newConcordance(m *mapper) *concordance {
	c := &concordance{mapper: m}
	c.window = phrase.NewWindow(m.phrases.Set, m.rule, m.width, c.emit)
	choose := func(kind byte, phrases, sample int) {
		c.selections = append(c.selections, &selection{kind: kind, phrases: phrases, best: wordcount.Shortlists{Top: int64(sample)}})
	}
	if m.lines && m.sample > 0 {
		choose(sampleRecord, m.phrases.Len(), m.sample)
	} else if m.lines {
		choose(lineRecord, m.phrases.Len(), 0)
	}
	if m.html != "" {
		choose(pageRecord, shownPhrases, m.shownLines())
	}
	return c
}

func (c *concordance) begin() { c.window.Restart() }

func (c *concordance) add(stretch phrase.Stretch) {
	for _, from := range c.selections {
		for _, match := range stretch.Matches {
			if int(match.Phrase) < from.phrases {
				c.consider(from, match)
			}
		}
	}
	c.window.Pass(stretch)
}

func (c *concordance) consider(from *selection, match phrase.Match) {
	q := quotation{kind: from.kind, phrase: match.Phrase}
	q.start, _ = c.window.Place(match)
	if q.kind != lineRecord {
		q.hash = xxh3.HashSeed(c.documentName(), uint64(q.start+1))
		// The low half lets a match in that ties with an earlier one, which may be later in the input.
		if !from.best.Admits(c.startKey(q), ^q.hash&^math.MaxUint32|from.admitted) {
			return
		}
		from.admitted++
	}
	c.window.Quote(match, q)
}

// startKey returns the start of the key, which the quotations of one sample share.
func (c *concordance) startKey(q quotation) []byte {
	c.key = append(c.key[:0], q.kind)
	if q.kind == sampleRecord {
		c.key = append(c.key, c.group...)
	}
	if q.kind != lineRecord {
		c.key = binary.BigEndian.AppendUint32(c.key, q.phrase)
	}
	return c.key
}

func (c *concordance) emit(q quotation, leftMatchRight [3][]byte) {
	key := c.startKey(q)
	if q.kind != lineRecord {
		key = binary.BigEndian.AppendUint64(key, q.hash)
	}
	key = c.document.ID.Append(append(key, c.group...))
	c.key = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(key, uint64(q.start+1)), q.phrase)
	c.value = codec.AppendText(c.value[:0], c.documentName())
	for _, part := range leftMatchRight {
		c.value = codec.AppendText(c.value, part)
	}
	c.task.EmitRare(c.key, c.value)
}

// flush forgets the samples, since a checkpoint may keep what follows and drop what came before.
func (c *concordance) flush() {
	for _, from := range c.selections {
		from.best, from.admitted = wordcount.Shortlists{Top: from.best.Top}, 0
	}
}

func (*concordance) close() {}

// line is a quoted match. Its sides keep the spaces next to the match.
type line struct {
	phrase                       int
	position                     int64
	document, left, match, right []byte
}

func readLine(place, value []byte) (l line) {
	end := place[len(place)-positionSize-phraseSize:]
	l.position, l.phrase = int64(binary.BigEndian.Uint64(end)), int(binary.BigEndian.Uint32(end[positionSize:]))
	l.document, value = codec.CutText(value)
	l.left, value = codec.CutText(value)
	l.match, value = codec.CutText(value)
	l.right, _ = codec.CutText(value)
	return l
}

// drawSample makes lineRecords of the first sampleRecords of each phrase and group.
func (s *search) drawSample(t *engine.Task, in *engine.Records) error {
	for in.NextGroup() {
		for n := 0; in.Group()[0] == sampleRecord && n < s.sample && in.NextInGroup(); n++ {
			t.Emit(slices.Concat([]byte{lineRecord}, in.Key()[len(in.Group())+hashSize:]), in.Value())
		}
	}
	return nil
}

func (s *search) writeLines(found *engine.Dataset) error {
	text := func(name string) output.Column { return output.Column{Name: name, Type: output.Text} }
	schema := s.schema(text("document"), output.Column{Name: "position", Type: output.Int}, text("left"), text("match"), text("right"))
	return found.Write(schema, func(_ *engine.Task, in *engine.Records, out *output.Rows) error {
		for in.Next() {
			if in.Key()[0] != lineRecord {
				continue
			}
			l := readLine(in.Key()[1:], in.Value())
			s.startRow(out, in.Key()[1:], l.phrase)
			out.Text(l.document)
			out.Int(l.position)
			out.Text(bytes.Trim(l.left, " "))
			out.Text(l.match)
			out.Text(bytes.Trim(l.right, " "))
			out.EndRow()
		}
		return nil
	})
}
