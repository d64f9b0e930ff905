package join

import (
	"encoding/binary"

	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/mapreduce"
)

// A record's key is the row's key and then one of these tags, so that a key's
// right rows come first. The reducer holds them and streams the left rows past.
// The engine may cut a key among its left rows, and gives each slice the right ones.
const (
	rightRow       byte = iota
	leftRow             // also one that is known to match nothing
	unmatchedRight      // a right row that is known to match nothing
	joinedRow           // a whole result row of a heavy key; its tag follows the left row's number
)

const numberSize = 4

func (j *join) shuffle(d *mapreduce.Driver) error {
	heavy, err := j.findHeavyKeys(d)
	if err != nil {
		return err
	}
	return mapreduce.Job[[]byte, []byte]{
		Sources: []mapreduce.Source[[]byte, []byte]{
			j.left.source(func(emit sink) sink {
				return func(key, value []byte) { j.mapLeft(heavy, key, value, emit) }
			}),
			j.right.source(func(emit sink) sink {
				return (&rightMapper{join: j, heavy: heavy, emit: emit}).add
			}),
		},
		GroupPrefix: func(key []byte) int {
			if key[len(key)-1] == joinedRow {
				return len(key) - numberSize - 1
			}
			return len(key) - 1
		},
		Leads: func(key []byte) bool { return key[len(key)-1] == rightRow },
		NewReducer: func(task *mapreduce.Task, out *mapreduce.Rows) (func(*mapreduce.Group[[]byte, []byte]) error, error) {
			r := &reducer{join: j, out: out, key: j.newKey(), rights: mapreduce.NewSpool[[]byte](task)}
			return r.reduce, nil
		},
		Columns: j.columns(),
	}.Run(d)
}

func (j *join) mapLeft(heavy heavyKeys, key, value []byte, emit func(key, value []byte)) {
	_, isHeavy := heavy[string(key)]
	switch {
	case isHeavy && j.matchedLeft:
		emit(append(key, 0, 0, 0, 0, joinedRow), value)
	case !isHeavy && (j.unmatchedLeft || !j.matchesNothing(key)):
		emit(append(key, leftRow), value)
	}
}

type rightMapper struct {
	*join
	heavy  heavyKeys
	emit   func(key, value []byte)
	joined []byte
}

func (m *rightMapper) add(key, value []byte) {
	lefts, isHeavy := m.heavy[string(key)]
	switch {
	case !isHeavy && !m.matchesNothing(key):
		m.emit(append(key, rightRow), value)
	case len(lefts) > 0:
		for i, left := range lefts {
			m.joined = append(append(m.joined[:0], left...), value...)
			m.emit(append(binary.BigEndian.AppendUint32(key, uint32(i)), joinedRow), m.joined)
		}
	case m.unmatchedRight:
		m.emit(append(key, unmatchedRight), value)
	}
}

type reducer struct {
	*join
	out    *mapreduce.Rows
	key    *cells.Key
	rights *mapreduce.Spool[[]byte]
}

func (r *reducer) reduce(group *mapreduce.Group[[]byte, []byte]) error {
	r.key.Decode(group.Key())
	r.rights.Reset()
	var sawLeft, sawRight bool
	for key, value := range group.All() {
		switch key[len(key)-1] {
		case rightRow:
			sawRight = true
			if r.pairs {
				r.rights.Add(value)
			}
		case leftRow:
			sawLeft = true
			if sawRight && r.pairs {
				r.writePairs(value)
			} else if sawRight && r.matchedLeft || !sawRight && r.unmatchedLeft {
				r.write(value, len(r.right.others))
			}
		case unmatchedRight:
			r.writeRight(value)
		case joinedRow:
			r.write(value, 0)
		}
	}
	if r.unmatchedRight && !sawLeft {
		for right := range r.rights.All() {
			r.writeRight(right)
		}
	}
	return nil
}

func (r *reducer) write(value []byte, nulls int) {
	r.key.Write(r.out)
	cells.Write(r.out, value)
	writeNulls(r.out, nulls)
	r.out.End()
}

func (r *reducer) writePairs(left []byte) {
	for right := range r.rights.All() {
		r.key.Write(r.out)
		cells.Write(r.out, left)
		cells.Write(r.out, right)
		r.out.End()
	}
}

func (r *reducer) writeRight(right []byte) {
	r.key.Write(r.out)
	writeNulls(r.out, len(r.left.others))
	cells.Write(r.out, right)
	r.out.End()
}
