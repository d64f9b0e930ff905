package stats

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const (
	cacheKeys   = 2048
	slotBits    = 13 // four slots a key make a second probe rare
	longestName = 64
	inlineName  = 16
	longestRun  = 16 // of probes, however alike the names are
)

// cache combines, within one split, the values of the first keys that come. It
// fits the processor's own cache and updates a summary in place, which is
// several times quicker than a trip through the job's Combine. The rows of any
// further keys take that trip.
type cache struct {
	slots   [1 << slotBits]uint16 // an entry's index plus one
	entries []entry
	names   []byte
	// credit falls when a key finds no room, and rises when one is found.
	credit int
}

type entry struct {
	front, back uint64 // all of a name up to inlineName bytes
	start, size uint32 // in names
	summary
}

// pays reports whether enough keys have been found to go on looking.
func (c *cache) pays() bool { return c.credit > -cacheKeys }

// find returns the summary for a name, or nil if there is no room for it.
func (c *cache) find(name []byte) *summary {
	var front, back uint64
	size := len(name)
	if size >= 4 {
		// Overlapping reads take any length up to 16 with no branch.
		short := (size - 8) & ((size - 8) >> 63) // what size lacks of 8
		front = quad(name, 0) | quad(name, 4+short)<<32
		back = quad(name, size-8-short) | quad(name, size-4)<<32
	} else if size > 0 {
		front = uint64(name[0]) | uint64(name[size/2])<<8 | uint64(name[size-1])<<16
	}
	high, low := bits.Mul64(front^0x9E3779B97F4A7C15, back^0xC2B2AE3D27D4EB4F)
	hash := (high ^ low + uint64(size)) * 0x9E3779B97F4A7C15 >> (64 - slotBits)
	for probe := range uint64(longestRun) {
		slot := &c.slots[(hash+probe)%(1<<slotBits)]
		if *slot == 0 {
			if len(c.entries) == cacheKeys || size > longestName {
				break
			}
			c.entries = append(c.entries, entry{front, back, uint32(len(c.names)), uint32(size), noValues()})
			c.names, *slot = append(c.names, name...), uint16(len(c.entries))
		}
		e := &c.entries[*slot-1]
		if e.front == front && e.back == back && e.size == uint32(size) && (size <= inlineName || bytes.Equal(c.name(e), name)) {
			c.credit++
			return &e.summary
		}
	}
	c.credit -= 4
	return nil
}

func quad(name []byte, at int) uint64 { return uint64(binary.LittleEndian.Uint32(name[at : at+4])) }

func (c *cache) name(e *entry) []byte { return c.names[e.start : e.start+e.size] }

// drain yields every name with its summary, and empties the cache.
func (c *cache) drain(yield func([]byte, *summary) bool) {
	for i := 0; i < len(c.entries) && yield(c.name(&c.entries[i]), &c.entries[i].summary); i++ {
	}
	clear(c.slots[:])
	c.entries, c.names, c.credit = c.entries[:0], c.names[:0], 0
}
