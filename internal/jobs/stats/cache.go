package stats

import (
	"bytes"
	"math"

	"github.com/rankfold/rankfold/internal/decimal"
	"github.com/rankfold/rankfold/internal/table"
)

const (
	slotBits    = 16
	mostKeys    = 1 << slotBits / 4 // four slots a key make a second probe rare
	longestName = 128
	longestRun  = 16 // of probes, however alike the names are
	restSplits  = 16
)

// cache combines the values of the first keys that come. It fits the processor's
// own cache and updates a total in place, which is several times quicker than a
// trip through the job's Combine. The rows of any further keys take that trip.
//
// Its totals are handed on after each split, but its keys stay for as long as
// they are found.
type cache struct {
	slots   [1 << slotBits]uint16 // an entry's index plus one
	entries []entry
	extras  []extra // by entry
	names   []byte
	room    int // for entries

	found, refused int // rows of this split
	resting        int // splits to go before it is tried again
}

// cacheRoom returns how many keys a cache may hold, on a rank with so much
// memory. Each thread has one, on Go's heap.
func cacheRoom(memory int64) int { return int(min(max(memory>>16, 1024), mostKeys)) }

// entry is one line of the processor's cache: all that the usual row touches.
type entry struct {
	tag      tag
	count    int64
	sum      decimal.FixedSum
	min, max decimal.Fixed
}

func emptyEntry(t tag) entry { return entry{tag: t, min: math.MaxInt64, max: math.MinInt64} }

func (e *entry) add(value decimal.Fixed) {
	e.count, e.sum, e.min, e.max = e.count+1, e.sum.Plus(value), min(e.min, value), max(e.max, value)
}

// extra is the rest of an entry.
type extra struct {
	start, end int // in names
	hasOthers  bool
	others     summary // of the rows whose values are not Fixed
}

// pays reports whether enough keys have been found to go on looking.
func (c *cache) pays() bool { return c.resting == 0 && c.refused <= c.found+c.room/8 }

// guess is the entry that a row's name may have.
type guess struct {
	tag  tag
	slot uint16
	at   uint16 // what the slot held
}

// guess fills in a guess for each name. As a step of its own, it lets the
// processor wait for many slots at once.
func (c *cache) guess(guesses []guess, names *table.Batch) {
	data, spans, stride := names.Data[:cap(names.Data)], names.Spans, names.Stride
	for i := range guesses {
		name, g := spans[i*stride], &guesses[i]
		start, size := int(name.Start), name.End-name.Start
		if size >= tagSize || start+tagSize > len(data) {
			g.at = 0
			continue
		}
		t := shortTag((*[tagSize]byte)(data[start:start+tagSize]), int(size))
		slot := t.home()
		g.tag, g.slot, g.at = t, slot, c.slots[slot]
	}
}

// addKnown adds rows for as long as their values are Fixed and their names are
// short and in the cache. It returns how many that is.
func (c *cache) addKnown(guesses []guess, values []decimal.Fixed) (added int) {
	entries := c.entries
	guesses = guesses[:len(values)]
	for i, value := range values {
		g := &guesses[i]
		for slot, at := g.slot, uint(g.at)-1; ; at = uint(c.slots[slot]) - 1 {
			if at >= uint(len(entries)) || value == decimal.NotFixed {
				c.found += i
				return i
			}
			if e := &entries[at]; e.tag.equals(g.tag) {
				e.add(value)
				break
			}
			slot++
		}
	}
	c.found += len(values)
	return len(values)
}

// find returns the index of a name's entry, or -1 if there is no room for it.
func (c *cache) find(name []byte) int {
	if !c.pays() {
		return -1
	}
	wanted := tagOf(name)
	home := wanted.home()
	for probe := range uint16(longestRun) {
		slot := &c.slots[home+probe]
		if *slot == 0 {
			if len(c.entries) == c.room || len(name) > longestName {
				break
			}
			c.entries = append(c.entries, emptyEntry(wanted))
			c.extras = append(c.extras, extra{len(c.names), len(c.names) + len(name), false, noValues()})
			c.names, *slot = append(c.names, name...), uint16(len(c.entries))
			return len(c.entries) - 1
		}
		if at := int(*slot - 1); c.entries[at].tag.equals(wanted) && (len(name) < tagSize || bytes.Equal(c.name(at), name)) {
			c.found++
			return at
		}
	}
	c.refused++
	return -1
}

func (c *cache) name(at int) []byte { return c.names[c.extras[at].start:c.extras[at].end] }

// addOther adds a row whose value is not Fixed to an entry.
func (c *cache) addOther(at int, value summary) {
	c.extras[at].hasOthers, c.extras[at].others = true, combine(c.extras[at].others, value)
}

// drain ends a split. It hands on the summary of each name that had rows.
func (c *cache) drain(handOn func(name []byte, total summary)) {
	keys := 0
	for at := range c.entries {
		e, x := &c.entries[at], &c.extras[at]
		if e.count == 0 && !x.hasOthers {
			continue
		}
		total := x.others
		if e.count > 0 {
			total = combine(total, summary{e.count, e.sum.Sum(), e.min.Float(), e.max.Float()})
		}
		handOn(c.name(at), total)
		*e, x.hasOthers, x.others = emptyEntry(e.tag), false, noValues()
		keys++
	}
	c.resting = max(c.resting-1, 0)
	if c.refused > c.found { // the keys are too many, or new ones have replaced them
		if c.found < keys {
			c.resting = restSplits
		}
		clear(c.slots[:])
		c.entries, c.extras, c.names = c.entries[:0], c.extras[:0], c.names[:0]
	}
	c.found, c.refused = 0, 0
}
