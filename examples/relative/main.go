// Relative gives the share of each word among those that follow another on a
// line. It uses order inversion: the total arrives before its parts.
package main

import (
	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/text"
)

// pair with an empty Next stands for all the pairs of its Word, and sorts first.
type pair struct{ Word, Next string }

var job = mapreduce.Job[pair, int64]{
	Map: func(line mapreduce.Record, emit func(pair, int64)) error {
		previous := ""
		for word := range text.Words(line.Bytes) {
			if previous != "" {
				emit(pair{previous, word}, 1)
				emit(pair{previous, ""}, 1)
			}
			previous = word
		}
		return nil
	},
	Combine: mapreduce.Sum[int64],
	GroupBy: 1,
	Leads:   func(p pair) bool { return p.Next == "" },
	Reduce: func(word *mapreduce.Group[pair, int64], out *mapreduce.Rows) error {
		var total int64
		for p, n := range word.All() {
			if p.Next == "" {
				total = n
			} else {
				out.Row(p.Word, p.Next, float64(n)/float64(total))
			}
		}
		return nil
	},
	Columns: []mapreduce.Column{mapreduce.Text("word"), mapreduce.Text("next"), mapreduce.Float("share")},
}

func main() { mapreduce.Main(job) }
