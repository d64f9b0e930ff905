package output

import (
	"os/exec"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }

func TestSmallAndPrivateDisks(t *testing.T) {
	if err := exec.Command("unshare", "-mu", "mount", "-t", "tmpfs", "none", t.TempDir()).Run(); err != nil {
		t.Skip("mount namespaces are not allowed here:", err)
	}
	harness.Scripts(t, "testdata/mounts")
}
