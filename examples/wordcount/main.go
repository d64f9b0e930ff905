// Wordcount counts the words of its inputs, and prints them as "worker count" does.
package main

import (
	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/text"
)

var job = mapreduce.Job[string, int64]{
	Map: func(line mapreduce.Record, emit func(string, int64)) error {
		for word := range text.Words(line.Bytes) {
			emit(word, 1)
		}
		return nil
	},
	Combine:  mapreduce.Sum[int64],
	Columns:  []mapreduce.Column{mapreduce.Text("word"), mapreduce.Int("count")},
	NoHeader: true,
}

func main() { mapreduce.Main(job) }
