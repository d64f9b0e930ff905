// Index makes an inverted index: for each word, the documents that hold it, those
// that use it most first. The sort does all the work, so it needs no reducer.
package main

import (
	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/text"
)

type posting struct {
	Word     string
	Count    int `sort:"desc"`
	Document string
}

var job = mapreduce.Job[posting, struct{}]{
	Input: mapreduce.Documents(),
	Map: func(document mapreduce.Record, emit func(posting, struct{})) error {
		counts := map[string]int{}
		for word := range text.Words(document.Bytes) {
			counts[word]++
		}
		for word, n := range counts {
			emit(posting{word, n, document.Document()}, struct{}{})
		}
		return nil
	},
}

func main() { mapreduce.Main(job) }
