package main

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestPostings(t *testing.T) {
	first, second := mapreducetest.File(t, "red fish\n"), mapreducetest.File(t, "one fish\ntwo fish\n")
	got := mapreducetest.Run(t, job, first, second)
	want := "fish\t2\t" + second + "\nfish\t1\t" + first + "\none\t1\t" + second + "\nred\t1\t" + first + "\ntwo\t1\t" + second + "\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
