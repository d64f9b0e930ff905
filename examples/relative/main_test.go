package main

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestShares(t *testing.T) {
	got := mapreducetest.Run(t, job, mapreducetest.File(t, "the cat\nthe dog ran\nthe cat\nthe end\n"))
	want := "word\tnext\tshare\ndog\tran\t1\nthe\tcat\t0.5\nthe\tdog\t0.25\nthe\tend\t0.25\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
