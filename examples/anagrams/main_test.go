package main

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestLargestSetsFirst(t *testing.T) {
	got := mapreducetest.Run(t, job, mapreducetest.File(t, "cat stop alone\npost act\nStop, tops!\n"))
	want := "size\twords\tuses\n3\tpost stop tops\t4\n2\tact cat\t2\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
