// Mean gives the mean length of the words that start with each letter. A mean of
// means would be wrong, so its values are sums and counts, divided only at the end.
package main

import (
	"unicode/utf8"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/text"
)

type total struct{ Sum, Count int64 }

var job = mapreduce.Job[string, total]{
	Map: func(line mapreduce.Record, emit func(string, total)) error {
		for word := range text.Words(line.Bytes) {
			_, size := utf8.DecodeRuneInString(word)
			emit(word[:size], total{int64(utf8.RuneCountInString(word)), 1})
		}
		return nil
	},
	Combine: func(a, b total) total { return total{a.Sum + b.Sum, a.Count + b.Count} },
	Reduce: func(letter *mapreduce.Group[string, total], out *mapreduce.Rows) error {
		for all := range letter.Values() { // one value, once combined
			out.Row(letter.Key(), all.Count, float64(all.Sum)/float64(all.Count))
		}
		return nil
	},
	Columns: []mapreduce.Column{mapreduce.Text("letter"), mapreduce.Int("words"), mapreduce.Float("mean_length")},
}

func main() { mapreduce.Main(job) }
