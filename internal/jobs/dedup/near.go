package dedup

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/words/numbers"
	"github.com/rankfold/rankfold/internal/words/segment"
)

// byBand brings together the documents that share a band, the earliest first. A name
// travels once, and not with each band.
//
//	key                     value
//	nameKind | ID           name
//	bandKind | hash | ID
var byBand = engine.Order{Group: bandSize, Combine: keepOne}

const (
	nameKind = iota
	bandKind
)

func bandSize(key []byte) int {
	if key[0] == nameKind {
		return len(key)
	}
	return 1 + 16
}

func nearRepeats(job *engine.Job, plan *input.Plan, o options) (*engine.Dataset, error) {
	text := numbers.Text{Plan: plan, Rule: o.words, Context: segment.Document}
	bands := job.Map(bandsStage, plan, byBand, func(t *engine.Task) (engine.Mapper, error) {
		m := &bandMapper{task: t, signer: newSigner(o.banding), wordless: xxh3.New()}
		m.scanner = numbers.NewScanner(text, t, numbers.Sink{Number: m.number, Begin: m.begin, Text: m.see, Add: m.add})
		return m, nil
	})
	return repeatsOf(job, bands.Then(linksStage, byDocument, emitLinks))
}

// hashesShare is the part of a thread's memory that holds the hashes of words.
const hashesShare = 8

type bandMapper struct {
	task    *engine.Task
	scanner *numbers.Scanner
	hashes  []uint64 // of words, by number

	signer   *signer
	wordless *xxh3.Hasher // of the document's text, until it has shown a word
	id       input.ID

	key, name []byte
}

func (m *bandMapper) Map(split int) error { return m.scanner.Scan(split) }

// number may give one word several numbers, since only their hashes are used.
func (m *bandMapper) number(word []byte) (number uint32, kept bool) {
	m.hashes = memory.Append(m.task.Memory(), m.hashes, hashWord(word))
	return uint32(len(m.hashes) - 1), true
}

func (m *bandMapper) begin(document *input.Document) (wanted bool) {
	m.id = document.ID
	m.key, m.name = m.id.Append(append(m.key[:0], nameKind)), append(m.name[:0], document.Name()...)
	m.task.EmitRare(m.key, m.name)
	m.signer.begin()
	m.wordless.Reset()
	return true
}

func (m *bandMapper) see(text []byte) {
	if m.signer.words == 0 {
		_, _ = m.wordless.Write(text)
	}
}

func (m *bandMapper) add(words []uint32) error {
	if last := len(words) - 1; last >= 0 && words[last] == numbers.Break {
		m.signer.add(words[:last], m.hashes)
		m.emitBands()
	} else {
		m.signer.add(words, m.hashes)
	}
	if 8*int64(len(m.hashes)) > min(m.task.Memory().Limit()/hashesShare, numbers.LargestLexicon) {
		m.scanner.Forget()
		m.hashes = m.hashes[:0]
	}
	return nil
}

func (m *bandMapper) emitBands() {
	if m.signer.words == 0 {
		m.emitBand(m.wordless.Sum128())
		return
	}
	m.signer.end()
	for band := range m.signer.bands {
		m.emitBand(m.signer.band(band))
	}
}

func (m *bandMapper) emitBand(hash xxh3.Uint128) {
	key := binary.BigEndian.AppendUint64(append(m.key[:0], bandKind), hash.Hi)
	m.key = m.id.Append(binary.BigEndian.AppendUint64(key, hash.Lo))
	m.task.EmitRare(m.key, nil)
}

func (m *bandMapper) Flush() error {
	m.scanner.Report(m.task)
	return nil
}

func (m *bandMapper) Close() {
	m.scanner.Close()
	memory.Free(m.task.Memory(), m.hashes)
}

// emitLinks links each document of a band to the first, and so makes fewer links than
// there are documents, where all pairs would be quadratic.
func emitLinks(t *engine.Task, in *engine.Records) error {
	out := newGraphWriter(t)
	defer out.close()
	var first []byte
	for in.NextGroup() && in.NextInGroup() {
		if in.Key()[0] == nameKind {
			out.name(in.Key()[1:], in.Value())
			continue
		}
		first = append(first[:0], in.Key()[len(in.Group()):]...)
		for in.NextInGroup() {
			out.linkBoth(in.Key()[len(in.Group()):], first)
		}
	}
	return nil
}
