package join

import (
	"bytes"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/jobs/internal/cells"
	"github.com/rankfold/rankfold/mapreduce"
)

func (j *join) broadcast(d *mapreduce.Driver) error {
	rights, err := j.holdRight(d)
	if err != nil {
		return err
	}
	return mapreduce.MapOnly{
		Input: j.left.TableInput,
		NewMapper: func(_ *mapreduce.Task, out *mapreduce.Rows) (func(mapreduce.Record) error, error) {
			var key []byte
			keyCells := j.newKey()
			return func(record mapreduce.Record) error {
				row := record.Row()
				key = cells.AppendKey(key[:0], row, j.left.keys)
				keyCells.Take(row, j.left.keys)
				j.writeMatches(out, keyCells, row, rights.find(key))
				return nil
			}, nil
		},
		Columns: j.columns(),
	}.Run(d)
}

func (j *join) writeMatches(out *mapreduce.Rows, key *cells.Key, row mapreduce.Row, matches rowList) {
	writeLeft := func() {
		key.Write(out)
		for _, column := range j.left.others {
			if row.IsNull(column) {
				out.Null()
			} else {
				out.Bytes(row.Cell(column))
			}
		}
	}
	switch matched := matches != nil; {
	case matched && j.pairs:
		for matches != nil {
			var right []byte
			right, matches = matches.next()
			writeLeft()
			cells.Write(out, right)
			out.End()
		}
	case matched && j.matchedLeft, !matched && j.unmatchedLeft:
		writeLeft()
		writeNulls(out, len(j.right.others))
		out.End()
	}
}

// holdRight brings the right table to every rank.
func (j *join) holdRight(d *mapreduce.Driver) (*heldRows, error) {
	// The rows are on Go's heap, where growing may hold them twice.
	limit := d.MemoryLimit() / 4
	tooBig := fmt.Errorf("the right table takes more than %s, a quarter of a rank's memory; "+
		"use --strategy shuffle, or a larger --memory", memory.Size(limit))
	if j.pairs && j.right.size > 4*limit {
		return nil, tooBig
	}
	rows := mapreduce.Job[[]byte, []byte]{Sources: []mapreduce.Source[[]byte, []byte]{
		j.right.source(func(emit sink) sink {
			return func(key, value []byte) {
				if !j.matchesNothing(key) {
					emit(key, value)
				}
			}
		}),
	}}
	if !j.pairs {
		rows.Combine = func(first, _ []byte) []byte { return first }
	}
	held := new(heldRows)
	err := mapreduce.Broadcast(d, rows, func(key, value []byte) error {
		held.add(key, value)
		if held.size() > limit {
			return tooBig
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	held.index()
	return held, nil
}

// heldRows is a table in memory. Its data has each key, and then the key's
// rows as a rowList.
type heldRows struct {
	data []byte
	last int // where the last key starts
	keys int
	// slots is a hash table of where keys start, plus one, under some bits of
	// the hash that save most comparisons.
	slots []uint64
}

const offsetMask = 1<<44 - 1

// rowList is rows, each followed by a byte that is 1 if there is another.
type rowList []byte

func (l rowList) next() (row []byte, rest rowList) {
	row, rest = cells.Cut(l)
	if rest[0] == 0 {
		return row, nil
	}
	return row, rest[1:]
}

// add takes rows in the order of their keys.
func (h *heldRows) add(key, row []byte) {
	if h.keys > 0 && h.rowsAt(uint64(h.last), key) != nil {
		h.data[len(h.data)-1] = 1
	} else {
		h.last, h.keys = len(h.data), h.keys+1
		h.data = cells.Append(h.data, key)
	}
	h.data = append(cells.Append(h.data, row), 0)
}

func (h *heldRows) size() int64 { return int64(len(h.data)) + 16*int64(h.keys) }

func (h *heldRows) index() {
	h.slots = make([]uint64, 2*h.keys+1)
	for rest := h.data; len(rest) > 0; {
		key, rows := cells.Cut(rest)
		at, tag := h.home(key)
		for h.slots[at] != 0 {
			at = h.after(at)
		}
		h.slots[at] = tag | uint64(len(h.data)-len(rest)+1)
		for more := true; more; rows = rows[1:] {
			_, rows = cells.Cut(rows)
			more = rows[0] == 1
		}
		rest = rows
	}
}

func (h *heldRows) home(key []byte) (slot int, tag uint64) {
	hash := xxh3.Hash(key)
	return int(hash & offsetMask % uint64(len(h.slots))), hash &^ offsetMask
}

func (h *heldRows) after(slot int) int {
	slot++
	if slot == len(h.slots) {
		return 0
	}
	return slot
}

// find returns the rows of a key, or nil.
func (h *heldRows) find(key []byte) rowList {
	for at, tag := h.home(key); h.slots[at] != 0; at = h.after(at) {
		if slot := h.slots[at]; slot&^offsetMask == tag {
			if rows := h.rowsAt(slot&offsetMask-1, key); rows != nil {
				return rows
			}
		}
	}
	return nil
}

// rowsAt returns the rows of the key at an offset, if it is this key.
func (h *heldRows) rowsAt(offset uint64, key []byte) rowList {
	if stored, rows := cells.Cut(h.data[offset:]); bytes.Equal(stored, key) {
		return rows
	}
	return nil
}
