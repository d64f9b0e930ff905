package main

import (
	"testing"

	"github.com/rankfold/rankfold/mapreduce/mapreducetest"
)

func TestChanges(t *testing.T) {
	got := mapreducetest.Run(t, job, mapreducetest.File(t, `time,value,sensor
2024-05-01T12:00:00Z,9,north
2024-05-01T10:00:00Z,3,south
2024-05-01T12:30:00+02:00,7.5,north
2024-05-01T11:00:00Z,,north
2024-05-01T09:00:00Z,8,north
`))
	want := "sensor\ttime\tchange\nnorth\t2024-05-01T10:30:00Z\t-0.5\nnorth\t2024-05-01T12:00:00Z\t1.5\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
