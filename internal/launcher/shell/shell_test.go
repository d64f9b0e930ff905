package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestShellReadsWordsBackUnchanged(t *testing.T) {
	words := []string{"", "a b", "it's", `"`, "$HOME", "`id`", "*", "~", "a\nb", `\`, "{a,b}", "#", "é", "!", "a;b", "-n"}
	got, err := exec.Command("sh", "-c", `printf '%s\0' `+Join(words...)).Output()
	if err != nil || string(got) != strings.Join(words, "\x00")+"\x00" {
		t.Errorf("got %q, %v", got, err)
	}
}
