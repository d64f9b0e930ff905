package runs

import (
	"bytes"
	"context"
	"sort"

	"github.com/rankfold/rankfold/internal/base/parallel"
)

// Bound is a place in the order of keys: just before Key, or after every key.
type Bound struct {
	Key []byte
	End bool
}

// AfterKey returns the place just after key.
func AfterKey(key []byte) Bound { return Bound{Key: append(key[:len(key):len(key)], 0)} }

// AfterPrefix returns the place after every key that starts with prefix.
func AfterPrefix(prefix []byte) Bound {
	for last := len(prefix) - 1; last >= 0; last-- {
		if prefix[last] != 0xff {
			return Bound{Key: append(prefix[:last:last], prefix[last]+1)}
		}
	}
	return Bound{End: true}
}

// Cursor moves forward through a run, and loads each block at most once.
type Cursor struct {
	run     Run
	segment int
	ordinal int64
	data    []byte // the segment's whole block; nil until it is needed
	offset  int    // of the record at ordinal, in the block
	buffer  []byte
}

// NewCursor returns a cursor at the start of a run.
func NewCursor(run Run) *Cursor {
	c := &Cursor{run: run}
	c.enter(0)
	return c
}

func (c *Cursor) enter(segment int) {
	c.segment, c.data, c.ordinal = segment, nil, c.run.records
	if segment < len(c.run.segments) {
		c.ordinal, c.offset = c.run.segments[segment].before, int(c.run.segments[segment].from)
	}
}

func (c *Cursor) load() (err error) {
	if c.data == nil {
		c.data, err = c.run.segments[c.segment].block.load(&c.buffer)
	}
	return err
}

// Measure says whether a run is measured in records or in bytes.
type Measure bool

// The measures.
const (
	InRecords Measure = false
	InBytes   Measure = true
)

func (m Measure) choose(records, bytes int64) int64 {
	if m == InBytes {
		return bytes
	}
	return records
}

// position returns how much of the run lies before the cursor.
func (c *Cursor) position(m Measure) int64 {
	if c.segment == len(c.run.segments) {
		return m.choose(c.run.records, c.run.bytes)
	}
	s := &c.run.segments[c.segment]
	return m.choose(c.ordinal, s.offset+int64(c.offset)-int64(s.from))
}

func (c *Cursor) enterSegmentAt(m Measure, position int64) {
	segments := c.run.segments
	next := sort.Search(len(segments), func(i int) bool { return m.choose(segments[i].before, segments[i].offset) > position })
	if next-1 > c.segment {
		c.enter(next - 1)
	}
}

// moveTo goes to the record that covers a position, which must lie in the run.
func (c *Cursor) moveTo(m Measure, position int64) error {
	c.enterSegmentAt(m, position)
	segments := c.run.segments
	if err := c.load(); err != nil {
		return err
	}
	for start := segments[c.segment].offset - int64(segments[c.segment].from); ; c.ordinal++ {
		_, _, end := recordAt(c.data, c.offset)
		if m.choose(c.ordinal+1, start+int64(end)) > position {
			return nil
		}
		c.offset = end
	}
}

// KeyAt returns the key of the record that covers a position, which must lie in
// the run and not before the last one. The key is valid until the next call.
func (c *Cursor) KeyAt(m Measure, position int64) ([]byte, error) {
	c.enterSegmentAt(m, position)
	if s := &c.run.segments[c.segment]; s.records == 1 && len(s.first) < indexedKey {
		return []byte(s.first), nil
	}
	if err := c.moveTo(m, position); err != nil {
		return nil, err
	}
	key, value, _ := recordAt(c.data, c.offset)
	return c.data[key:value], nil
}

// skipBefore goes past the records that come before bound.
func (c *Cursor) skipBefore(bound Bound) (err error) {
	segments := c.run.segments
	if bound.End || c.segment == len(segments) {
		c.enter(len(segments))
		return nil
	}
	later := segments[c.segment+1:]
	passed := sort.Search(len(later), func(i int) bool {
		before, failure := later[i].startsBefore(bound.Key)
		if failure != nil {
			err = failure
		}
		return !before
	})
	if passed > 0 {
		c.enter(c.segment + passed)
	}
	if err != nil {
		return err
	}
	if lone := segments[c.segment]; lone.records == 1 && c.data == nil { // it may be large, and slow to load
		before, err := lone.startsBefore(bound.Key)
		if before {
			c.enter(c.segment + 1)
		}
		return err
	}
	if err := c.load(); err != nil {
		return err
	}
	for end, start := int(segments[c.segment].to), keyStart(bound.Key); c.offset < end; c.ordinal++ {
		key, value, next := recordAt(c.data, c.offset)
		if keyStart(c.data[key:value]) >= start && bytes.Compare(c.data[key:value], bound.Key) >= 0 {
			return nil
		}
		c.offset = next
	}
	c.enter(c.segment + 1)
	return nil
}

func (s segment) startsBefore(bound []byte) (bool, error) {
	if len(s.first) < indexedKey || len(bound) <= indexedKey || s.first != string(bound[:indexedKey]) {
		return s.first < string(bound), nil
	}
	data, err := s.load(new([]byte))
	if err != nil {
		return false, err
	}
	key, value, _ := recordAt(data, 0)
	return bytes.Compare(data[key:value], bound) < 0, nil
}

// Locate returns, for each run, how much of it lies before each of the ascending bounds.
func Locate(ctx context.Context, runs List, threads int, m Measure, bounds []Bound) ([][]int64, error) {
	byRun := make([][]int64, len(runs))
	return byRun, parallel.Each(ctx, max(threads, 1), len(runs), func(_ context.Context, _, i int) (err error) {
		byRun[i], err = Positions(runs[i], m, bounds...)
		return err
	})
}

// Positions is Locate for one run.
func Positions(r Run, m Measure, bounds ...Bound) ([]int64, error) {
	c := NewCursor(r)
	counts := make([]int64, len(bounds))
	for i, bound := range bounds {
		if err := c.skipBefore(bound); err != nil {
			return nil, err
		}
		counts[i] = c.position(m)
	}
	return counts, nil
}

// Key returns the key of the record with the given ordinal, which must exist.
func Key(r Run, ordinal int64) ([]byte, error) {
	key, err := NewCursor(r).KeyAt(InRecords, ordinal)
	return bytes.Clone(key), err
}

// Between returns the records from each of the ascending ordinals up to the
// next, as runs that share r's blocks. The caller still holds r.
func Between(r Run, ordinals ...int64) (List, error) {
	c := NewCursor(r)
	parts := make(List, len(ordinals)-1)
	for i := range parts {
		for from := ordinals[i]; from < ordinals[i+1]; from = ordinals[i] + parts[i].records {
			s, err := c.take(from, ordinals[i+1])
			if err != nil {
				return nil, err
			}
			s.block.users.Add(1)
			parts[i].add(s)
		}
	}
	return parts, nil
}

// take returns as many of the records in [from, to) as lie in one segment.
func (c *Cursor) take(from, to int64) (segment, error) {
	if s := c.run.segments[c.segment]; from == s.before && to >= s.before+int64(s.records) {
		c.enter(c.segment + 1)
		return s, nil
	}
	if err := c.moveTo(InRecords, from); err != nil {
		return segment{}, err
	}
	s, start := c.run.segments[c.segment], c.offset
	if end := s.before + int64(s.records); to >= end {
		s = newSegment(s.block, c.data, start, int(s.to), int(end-from))
		c.enter(c.segment + 1)
		return s, nil
	}
	if err := c.moveTo(InRecords, to); err != nil {
		return segment{}, err
	}
	return newSegment(s.block, c.data, start, c.offset, int(to-from)), nil
}
