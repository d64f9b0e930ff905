package main

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestWordCount(t *testing.T) {
	got := mapreducetest.Run(t, job, mapreducetest.File(t, "To be, or\nnot to be\n"))
	want := "be\t2\nnot\t1\nor\t1\nto\t2\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
