package stats

import (
	"bytes"
	"math"

	"github.com/rankfold/rankfold/internal/base/shortkey"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

const (
	slotBits    = 16
	mostKeys    = 1 << slotBits / 4 // four slots a key make a second probe rare
	longestName = 128
	longestRun  = 16 // of probes, however alike the names are
	restRows    = 1 << 20
)

// cache combines the values of the first keys that come. It fits the processor's
// own cache and updates a total in place, which is several times quicker than a
// trip through the job's Combine. The rows of any further keys take that trip.
type cache struct {
	slots   [1 << slotBits]uint16 // an entry's index plus one
	entries []entry
	extras  []extra // by entry
	names   []byte
	room    int // for entries

	dictionary dictionary

	found, refused int // rows, since it was empty
	resting        int // rows to pass by before it is tried again
}

// cacheRoom returns how many keys a cache may hold, on a rank with so much
// memory. Each thread has one, on Go's heap.
func cacheRoom(memory int64) int { return int(min(max(memory>>16, 1024), mostKeys)) }

// entry is one line of the processor's cache: all that the usual row touches.
type entry struct {
	key      shortkey.Key
	count    int64
	sum      decimal.FixedSum
	min, max decimal.Fixed
}

func (e *entry) add(value decimal.Fixed) {
	e.count, e.sum, e.min, e.max = e.count+1, e.sum.Plus(value), min(e.min, value), max(e.max, value)
}

// extra is the rest of an entry.
type extra struct {
	start, end int     // in names
	others     summary // of the rows whose values are not Fixed
}

// isOutgrown reports whether the keys are too many for the cache, or new ones
// have replaced those that it holds.
func (c *cache) isOutgrown() bool { return c.refused > c.room/4 && c.refused > min(c.found, 16*c.room) }

// takes reports whether the next so many rows should be looked up.
func (c *cache) takes(rows int) bool {
	c.resting = max(c.resting-rows, 0)
	return c.resting == 0
}

func homeOf(key shortkey.Key) uint16 { return uint16(key.Hash() >> (64 - slotBits)) }

// guess is the entry that a row's name may have.
type guess struct {
	key  shortkey.Key
	slot uint16
	at   uint16 // what the slot held
}

// guess fills in a guess for each name. As a step of its own, it lets the
// processor wait for many slots at once.
func (c *cache) guess(guesses []guess, names *record.Batch) {
	data, spans, stride := names.Data[:cap(names.Data)], names.Spans, names.Stride
	for i := range guesses {
		name, g := spans[i*stride], &guesses[i]
		start, size := int(name.Start), name.End-name.Start
		if size >= shortkey.Size || start+shortkey.Size > len(data) {
			g.key, g.at = shortkey.Key{}, 0
			continue
		}
		key := shortkey.Load((*[shortkey.Size]byte)(data[start:start+shortkey.Size]), int(size))
		slot := homeOf(key)
		g.key, g.slot, g.at = key, slot, c.slots[slot]
	}
}

// addKnown adds rows for as long as their names are short and in the cache. It
// returns how many that is.
func (c *cache) addKnown(guesses []guess, values []decimal.Fixed, others []summary) (added int) {
	entries := c.entries
	values = values[:len(guesses)]
	for i, value := range values {
		g := &guesses[i]
		for slot, at := g.slot, uint(g.at)-1; ; at = uint(c.slots[slot]) - 1 {
			if at >= uint(len(entries)) {
				c.found += i
				return i
			}
			if e := &entries[at]; e.key.Equals(g.key) {
				if value != decimal.NotFixed {
					e.add(value)
				} else {
					c.extras[at].others.add(&others[i])
				}
				break
			}
			slot++
		}
	}
	c.found += len(values)
	return len(values)
}

// add adds a row's value, or other if that is not Fixed, to an entry.
func (c *cache) add(at int, value decimal.Fixed, other *summary) {
	if value != decimal.NotFixed {
		c.entries[at].add(value)
	} else {
		c.extras[at].others.add(other)
	}
}

// find returns the index of a name's entry, or -1 if there is no room for it.
func (c *cache) find(name []byte, g *guess) int {
	wanted := g.key
	if wanted.IsZero() { // no guess was made
		wanted = shortkey.Of(name)
	}
	home := homeOf(wanted)
	for probe := range uint16(longestRun) {
		slot := &c.slots[home+probe]
		if *slot == 0 {
			if len(c.entries) == c.room || len(name) > longestName {
				break
			}
			c.entries = append(c.entries, entry{key: wanted, min: math.MaxInt64, max: math.MinInt64})
			c.extras = append(c.extras, extra{len(c.names), len(c.names) + len(name), noValues()})
			c.names, *slot = append(c.names, name...), uint16(len(c.entries))
			return len(c.entries) - 1
		}
		at := int(*slot - 1)
		if c.entries[at].key.Equals(wanted) && (len(name) < shortkey.Size || bytes.Equal(c.name(at), name)) {
			c.found++
			return at
		}
	}
	c.refused++
	return -1
}

func (c *cache) name(at int) []byte { return c.names[c.extras[at].start:c.extras[at].end] }

// drain hands on every name with its summary, and empties the cache.
func (c *cache) drain(handOn func(name []byte, total summary)) {
	for at, e := range c.entries {
		total := c.extras[at].others
		if e.count > 0 {
			total.add(&summary{e.count, e.sum.Sum(), e.min.Float(), e.max.Float()})
		}
		handOn(c.name(at), total)
	}
	if c.isOutgrown() && c.found <= len(c.entries) { // it has saved next to nothing
		c.resting = restRows
	}
	clear(c.slots[:])
	c.dictionary.forgetEntries()
	c.entries, c.extras, c.names, c.found, c.refused = c.entries[:0], c.extras[:0], c.names[:0], 0, 0
}
