package main

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestMeanLength(t *testing.T) {
	got := mapreducetest.Run(t, job, mapreducetest.File(t, "a an\nand also\nété\n"))
	want := "letter\twords\tmean_length\na\t4\t2.5\né\t1\t3\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
