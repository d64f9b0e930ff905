// Unknown lists the words of a text that are not in a word list, where they stand:
//
//	unknown WORD-LIST INPUT…
//
// The list is broadcast to every rank, so the text needs no shuffle.
package main

import (
	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/text"
)

func program(d *mapreduce.Driver) error {
	if len(d.Args()) < 2 {
		return mapreduce.Usagef("name a word list, and then the texts to check")
	}
	list := mapreduce.Job[string, struct{}]{
		Input: mapreduce.Lines().From(d.Args()[0]),
		Map: func(line mapreduce.Record, emit func(string, struct{})) error {
			for word := range text.Words(line.Bytes) {
				emit(word, struct{}{})
			}
			return nil
		},
	}
	known := map[string]bool{}
	if err := mapreduce.Broadcast(d, list, func(word string, _ struct{}) error { known[word] = true; return nil }); err != nil {
		return err
	}
	return mapreduce.MapOnly{
		Input: mapreduce.Lines().From(d.Args()[1:]...),
		Map: func(line mapreduce.Record, out *mapreduce.Rows) error {
			for word := range text.Words(line.Bytes) {
				if !known[word] {
					out.Row(word, line.Bytes)
				}
			}
			return nil
		},
		Columns: []mapreduce.Column{mapreduce.Text("word"), mapreduce.Text("line")},
	}.Run(d)
}

func main() { mapreduce.Main(mapreduce.Steps(program)) }
