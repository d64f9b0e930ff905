package phrase

import (
	"bytes"
	"slices"
)

// glob is a word with wildcards, as the two or more pieces around them.
type glob [][]byte

func (g glob) matches(word []byte) bool {
	word, hasStart := bytes.CutPrefix(word, g[0])
	word, fits := bytes.CutSuffix(word, g[len(g)-1])
	for _, piece := range g[1 : len(g)-1] {
		if fits {
			_, word, fits = bytes.Cut(word, piece)
		}
	}
	return hasStart && fits
}

// globs finds those that match a word by their longest pieces, without trying each.
type globs struct {
	all                 []glob
	byText              map[string]uint32
	starts, inner, ends anchors
}

type anchors struct {
	byPiece map[string][]uint32
	sizes   []int
}

// number returns the number of a folded word with wildcards and something else.
func (g *globs) number(term string) uint32 {
	if number, found := g.byText[term]; found {
		return number
	}
	if g.byText == nil {
		g.byText = map[string]uint32{}
	}
	number, pieces := uint32(len(g.all)), bytes.Split([]byte(term), []byte(wildcard))
	g.all, g.byText[term] = append(g.all, pieces), number
	switch longest := slices.MaxFunc(pieces, func(a, b []byte) int { return len(a) - len(b) }); {
	case bytes.Equal(longest, pieces[0]):
		g.starts.add(longest, number)
	case bytes.Equal(longest, pieces[len(pieces)-1]):
		g.ends.add(longest, number)
	default:
		g.inner.add(longest, number)
	}
	return number
}

func (a *anchors) add(piece []byte, number uint32) {
	if a.byPiece == nil {
		a.byPiece = map[string][]uint32{}
	}
	a.byPiece[string(piece)] = append(a.byPiece[string(piece)], number)
	if !slices.Contains(a.sizes, len(piece)) {
		a.sizes = append(a.sizes, len(piece))
	}
}

// matching returns the rising numbers of the globs that match a word, in the room of found.
func (g *globs) matching(found []uint32, word []byte) []uint32 {
	found = found[:0]
	for _, size := range g.starts.sizes {
		if size <= len(word) {
			found = append(found, g.starts.byPiece[string(word[:size])]...)
		}
	}
	for _, size := range g.ends.sizes {
		if size <= len(word) {
			found = append(found, g.ends.byPiece[string(word[len(word)-size:])]...)
		}
	}
	for _, size := range g.inner.sizes {
		for at := 0; at+size <= len(word); at++ {
			found = append(found, g.inner.byPiece[string(word[at:at+size])]...)
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(number uint32) bool { return !g.all[number].matches(word) })
}
