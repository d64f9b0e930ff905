package engine

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/input"
)

// location is where a split of a stage lies.
type location struct {
	plan          *input.Plan // nil if the engine cannot tell which files the split reads
	source, split int
}

func locate(from Source, split int) location {
	at := location{split: split}
	if several, ok := from.(Sources); ok {
		at.source, at.split = several.Locate(split)
		from = several[at.source]
	}
	at.plan, _ = from.(*input.Plan)
	return at
}

// file is the same for the splits of one file.
func (l location) file() [2]int {
	if l.plan == nil {
		return [2]int{l.source, -1}
	}
	return [2]int{l.source, l.plan.FirstFile(l.split)}
}

// origin says what a saved split was made from, in the terms of input.Plan.Origin.
type origin struct {
	Key     uint64 `json:"key,string"`
	Stamp   uint64 `json:"stamp,string"`
	Content uint64 `json:"content,string"`
}

// originOf leaves out the content, which takes reading. A split that the engine
// cannot trace depends on all the files.
func (j *Job) originOf(from Source, split int) origin {
	at := locate(from, split)
	if at.plan == nil {
		return origin{Key: hashOf(uint64(at.source), uint64(at.split), uint64(from.Splits()), j.listed)}
	}
	key, stamp := at.plan.Origin(at.split)
	return origin{Key: hashOf(uint64(at.source), key), Stamp: stamp}
}

// content takes the digests that the task's readers have reported, by piece.
func (l location) content(known map[int]uint64) uint64 {
	if l.plan == nil {
		return 0
	}
	return l.plan.Content(l.split, known)
}

// Digested notes the digest of a piece of the current split.
func (t *Task) Digested(piece int, digest uint64) {
	if t.digests != nil {
		t.digests[piece] = digest
	}
}

// Uses says that the stages from here on depend on something that the job has
// learnt from its inputs outside any stage, such as a table's columns. Saved work
// that was done with other values is done again. Every rank must call it.
func (j *Job) Uses(values ...any) {
	j.used = hashOf(j.used, xxh3.HashString(fmt.Sprintf("%#v", values)))
}

// UsesAllInputs is Uses for whatever the listed files decide. Any goroutine of any
// rank may call it, at any time.
func (j *Job) UsesAllInputs() { j.usesAllInputs.Store(true) }

// Independent says that a map stage's records depend neither on the stages that
// ran before it nor on the output's format, so that its saved work outlasts both.
func (d *Dataset) Independent() *Dataset {
	d.isIndependent = true
	return d
}

// basisOfMap is a hash of all that a mapper may depend on besides its split. It
// may have seen the result of any stage that has run, and so depends on what
// those read.
func (j *Job) basisOfMap(d *Dataset) uint64 {
	if d.isIndependent {
		return j.used
	}
	basis := hashOf(j.used, j.ownFormat())
	for _, stage := range slices.Sorted(maps.Keys(j.metrics)) {
		basis = hashOf(basis, uint64(stage), j.metrics[stage].Origins)
	}
	return basis
}

// strictBasis is the basis of work that was done after a call of UsesAllInputs.
func (m *mapping) strictBasis() uint64 { return hashOf(m.basis, m.job.listed) }

func (m *mapping) hasBasis(note mappedNote) bool {
	return note.Basis == m.basis || note.Basis == m.strictBasis()
}

// ownFormat is a hash of the output's format if that is one of the job's own, which
// may change its stages. The common ones come after them.
func (j *Job) ownFormat() uint64 {
	if format := j.Output().Format(); slices.Contains(j.options.Output.JobFormats, format) {
		return xxh3.HashString(format)
	}
	return 0
}

func hashOf(numbers ...uint64) uint64 {
	var data []byte
	for _, number := range numbers {
		data = binary.LittleEndian.AppendUint64(data, number)
	}
	return xxh3.Hash(data)
}
