package release

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestWorkOnAFileThatIsNowReadOtherwiseIsDoneAgain(t *testing.T) {
	j, saved := job{t.TempDir(), "count film.srt"}, filepath.Join(t.TempDir(), "saved")
	const cue = "1\n00:00:01,000 --> 00:00:02,000\nsome words\n"
	check(t, os.WriteFile(filepath.Join(j.inputs, "film.srt"), []byte(cue), 0o666))
	j.run(t, released(t, "worker"), harness.Alone, "--checkpoint", saved, "--report", "/dev/full")

	first := j.run(t, harness.Worker(t), harness.Alone, "--checkpoint", saved, "--report", "/dev/full")
	if !strings.Contains(first.Stderr, "read film.srt in another way") || strings.Contains(first.Stderr, "resuming") {
		t.Errorf("the release's work was not given up:\n%s", first.Stderr)
	}
	got, _ := resume(t, j, harness.Worker(t), saved)
	demandSame(t, got, "some\t1\nwords\t1\n")
}
