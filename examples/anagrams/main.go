// Anagrams finds the sets of words that have the same letters, the largest sets
// first. It chains two jobs: one gathers the sets, and one sorts them by size.
package main

import (
	"flag"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/text"
)

var smallest = flag.Int("smallest", 2, "leave out sets of fewer than `N` words")

type spelling struct{ Letters, Word string }

type set struct {
	Size  int `sort:"desc"`
	Words string
}

var spellings = mapreduce.Job[spelling, int64]{
	Map: func(line mapreduce.Record, emit func(spelling, int64)) error {
		for word := range text.Words(line.Bytes) {
			letters := []rune(word)
			slices.Sort(letters)
			emit(spelling{string(letters), word}, 1)
		}
		return nil
	},
	Combine: mapreduce.Sum[int64],
	GroupBy: 1,
}

func gather(group *mapreduce.Group[spelling, int64], emit func(set, int64)) error {
	var words []string
	var uses int64
	for s, n := range group.All() {
		words, uses = append(words, s.Word), uses+n
	}
	if len(words) >= *smallest {
		emit(set{len(words), strings.Join(words, " ")}, uses)
	}
	return nil
}

var job = mapreduce.Chain(spellings, gather, mapreduce.Job[set, int64]{
	Columns: []mapreduce.Column{mapreduce.Int("size"), mapreduce.Text("words"), mapreduce.Int("uses")},
})

func main() { mapreduce.Main(job) }
