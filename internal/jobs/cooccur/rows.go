package cooccur

import "github.com/rankfold/rankfold/internal/base/memory"

// indexBytesPerWord is the size of the index for each word of the vocabulary.
const indexBytesPerWord = 4

// eachRow adds up a batch one row at a time, in order. It indexes the places of
// each word, adds the words around those places to the accumulator, and calls visit,
// which must empty the accumulator.
func (w *window) eachRow(tokens []uint32, row *accumulator, visit func(left uint32) error) error {
	ends := memory.Alloc[uint32](row.budget, len(row.sums)+1)
	defer memory.Free(row.budget, ends)
	places := memory.Alloc[uint32](row.budget, len(tokens))
	defer memory.Free(row.budget, places)
	indexPlaces(tokens, ends, places)

	add := func(places []uint32) { w.addNeighbours(row, tokens, places) }
	if w.unbounded && !w.harmonic {
		add = func(places []uint32) { w.addContexts(row, tokens, places) }
	} else if w.reach <= gatheredReach {
		g := newGatherer(w, row, tokens)
		defer g.close()
		add = g.add
	}

	start := uint32(0)
	for left, end := range ends[:len(row.sums)] {
		if end == start {
			continue
		}
		add(places[start:end])
		start = end
		if row.count > 0 {
			if err := visit(uint32(left)); err != nil {
				return err
			}
		}
	}
	return nil
}

// indexPlaces sorts the places of the tokens by word, and leaves in ends where
// each word's places end. Ends of contexts count as one word after all others.
func indexPlaces(tokens, ends, places []uint32) {
	last := uint32(len(ends) - 1)
	for _, token := range tokens {
		ends[min(token&^borrowed, last)]++
	}
	start := uint32(0)
	for id, count := range ends {
		ends[id] = start
		start += count
	}
	for place, token := range tokens {
		next := &ends[min(token&^borrowed, last)]
		places[*next] = uint32(place)
		*next++
	}
}

// addNeighbours adds the words within reach of each place.
func (w *window) addNeighbours(row *accumulator, tokens, places []uint32) {
	for _, place := range places {
		if tokens[place] < borrowed {
			for gap, weight := range w.weights {
				token := tokens[int(place)+1+gap]
				if token == contextEnd {
					break
				}
				row.add(token&^borrowed, weight)
			}
		}
		if w.ordered {
			continue
		}
		for gap, weight := range w.weights {
			token := tokens[int(place)-1-gap]
			if token < borrowed {
				row.add(token, weight)
			} else if token == contextEnd {
				break
			}
		}
	}
}

// addContexts is addNeighbours where distance does not matter: one sweep over a
// context serves all the places in it.
func (w *window) addContexts(row *accumulator, tokens, places []uint32) {
	for len(places) > 0 {
		start, end := places[0], places[0]
		for tokens[start-1] != contextEnd {
			start--
		}
		for tokens[end] != contextEnd {
			end++
		}
		left := tokens[places[0]] &^ borrowed
		var ownedBefore, after uint64
		for len(places) > 0 && places[0] < end {
			places = places[1:]
			after++
		}
		for _, token := range tokens[start:end] {
			if token&^borrowed == left {
				after--
			}
			pairs := ownedBefore
			if !w.ordered && token < borrowed {
				pairs += after
			}
			if pairs > 0 {
				row.add(token&^borrowed, pairs)
			}
			if token == left {
				ownedBefore++
			}
		}
	}
}
