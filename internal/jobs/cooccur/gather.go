package cooccur

import (
	"encoding/binary"
	"math/bits"

	"github.com/rankfold/rankfold/internal/base/memory"
)

const (
	gatheredReach    = 16
	gatheredWords    = 1024
	prefetchDistance = 16
	// stopsBefore is how many unused bits start gatherer.stops.
	stopsBefore = gatheredReach
)

// A gatherer is a faster addNeighbours for a short window. It copies the words
// around many places into one list, and then adds that up. Neither loop has a
// branch that is hard to predict, so their cache misses overlap.
type gatherer struct {
	window *window
	row    *accumulator
	tokens []uint32
	stops  []byte // a bit for each token that ends a context

	words   [gatheredWords + 2*gatheredReach]uint32
	gaps    [gatheredWords + 2*gatheredReach]uint8 // each word's distance less one
	weights [gatheredReach]uint64
}

var (
	risingGaps  = [gatheredReach]uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	fallingGaps = [2 * gatheredReach]uint8{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}
)

func newGatherer(w *window, row *accumulator, tokens []uint32) *gatherer {
	g := &gatherer{window: w, row: row, tokens: tokens, stops: memory.Alloc[byte](row.budget, len(tokens)/8+16)}
	copy(g.weights[:], w.weights)
	for place, token := range tokens {
		bit := uint(place + stopsBefore)
		g.stops[bit/8] |= byte((uint64(token)+1)>>32) << (bit % 8) // 1 only for contextEnd
	}
	return g
}

func (g *gatherer) close() { memory.Free(g.row.budget, g.stops) }

func (g *gatherer) add(places []uint32) {
	tokens, after, before := g.tokens, g.window.reach, g.window.reach
	if g.window.ordered {
		before = 0
	}
	count, coming := 0, places[:cap(places)] // the places of the next words follow
	for i, place := range places {
		if i+prefetchDistance < len(coming) {
			next := coming[i+prefetchDistance]
			prefetchAround(&tokens[next], before, &g.stops[next/8])
		}
		at := int(place)
		if at+gatheredReach >= len(tokens) || tokens[at] >= borrowed {
			g.window.addNeighbours(g.row, tokens, places[i:i+1])
			continue
		}
		stops := binary.LittleEndian.Uint64(g.stops[at/8:]) >> (place % 8) // bit stopsBefore is the place's
		later := min(bits.TrailingZeros64(stops>>(stopsBefore+1)), after)
		earlier := min(bits.LeadingZeros16(uint16(stops)), before)
		g.put(count, tokens[at+1:], risingGaps[:])
		g.put(count+later, tokens[at-earlier:], fallingGaps[gatheredReach-earlier:])
		count += later + earlier
		if count >= gatheredWords {
			g.addGathered(count)
			count = 0
		}
	}
	g.addGathered(count)
}

// put copies a fixed number of words, of which the caller keeps some.
func (g *gatherer) put(at int, words []uint32, gaps []uint8) {
	someWords, someGaps := [gatheredReach]uint32(words), [gatheredReach]uint8(gaps) // copies, or Go calls memmove
	*(*[gatheredReach]uint32)(g.words[at:]), *(*[gatheredReach]uint8)(g.gaps[at:]) = someWords, someGaps
}

// addGathered is accumulator.add for each word, with the accumulator's state in registers.
func (g *gatherer) addGathered(words int) {
	sums, used, count := g.row.sums, g.row.used, g.row.count
	for i, token := range g.words[:words] {
		column := token &^ borrowed
		sum := sums[column]
		used[count] = column
		count += int((sum - 1) >> 63)                           // 1 if the cell was empty
		sums[column] = sum + g.weights[g.gaps[i]%gatheredReach] // no batch is large enough to carry
	}
	g.row.count = count
}
