package main

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce"
	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestUnknownWordsInInputOrder(t *testing.T) {
	list, text := mapreducetest.File(t, "the\ncat\nsat\n"), mapreducetest.File(t, "The zat sat\nthe cat\nteh cat\n")
	got := mapreducetest.Run(t, mapreduce.Steps(program), list, text)
	want := "word\tline\nzat\tThe zat sat\nteh\tteh cat\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
