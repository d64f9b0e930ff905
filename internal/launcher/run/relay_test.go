package run

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/report"
)

func TestRelayKeepsOneMessage(t *testing.T) {
	rule := strings.Repeat("-", 74) + "\n"
	early := rule + "mpirun warns\n" + rule
	log := early + `{"level":"info","event":"progress","message":"progress","phase":"map"}` + "\n" +
		`{"level":"error","message":"lost","retry":true}` + "\n" +
		rule + "Primary job terminated\n" + rule + "srun: error: task 1\n" + "a mapper's last words"
	rapid.Check(t, func(t *rapid.T) {
		var out bytes.Buffer
		r := &relay{out: &out, render: func(line []byte) { _, _ = report.Console{Out: &out}.Write(line) }, broken: make(chan struct{})}
		cut := rapid.IntRange(0, len(log)).Draw(t, "cut")
		_, _ = r.Write([]byte(log[:cut]))
		_, _ = r.Write([]byte(log[cut:]))
		r.close()
		if out.String() != early+"error: lost\na mapper's last words" || !r.failure.Retry || r.bar.now.Phase != "map" {
			t.Fatal(out.String())
		}
	})
}

func TestBarLeavesResumedBytesOutOfTheRate(t *testing.T) {
	start := time.Now()
	b := bar{start: start}
	b.update(report.Progress{Phase: "map", DoneBytes: 40 << 20, TotalBytes: 100 << 20}, start)
	b.update(report.Progress{Phase: "map", DoneBytes: 50 << 20, TotalBytes: 100 << 20}, start.Add(4*time.Second))
	const want = "map       [==========          ] 4s  50M of 100M  2.5M/s  21s left"
	if got := b.line(start.Add(4*time.Second), 80); got != want {
		t.Errorf("got %q", got)
	}
	if got := b.line(start, 20); len(got) >= 20 {
		t.Errorf("%q would wrap", got)
	}
}

func TestRetriesRepeatNoOutput(t *testing.T) {
	const whole = "a\t1\nb\t2\nc\t3\n"
	rapid.Check(t, func(t *rapid.T) {
		var out bytes.Buffer
		resumed := &resumedOutput{out: &out}
		for _, length := range append(rapid.SliceOfN(rapid.IntRange(0, len(whole)), 0, 3).Draw(t, "attempts"), len(whole)) {
			resumed.position = 0
			cut := rapid.IntRange(0, length).Draw(t, "cut")
			_, _ = resumed.Write([]byte(whole[:cut]))
			_, _ = resumed.Write([]byte(whole[cut:length]))
		}
		if out.String() != whole || resumed.differs {
			t.Fatalf("%q", out.String())
		}
		resumed.position = 0
		if _, err := resumed.Write([]byte(strings.ToUpper(whole))); !errors.Is(err, errOtherOutput) {
			t.Fatalf("other bytes gave %v", err)
		}
	})
}
